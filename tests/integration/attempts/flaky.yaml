name: Flaky
inputs:
- name: script
  type: String
  description: One letter for each attempt. It fails on f, crashes on c, is told to stop on t, and else succeeds.
outputs:
- {name: model, type: Model}
