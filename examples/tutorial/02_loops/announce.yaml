name: Announce
inputs:
- {name: message, type: String}
implementation:
  container:
    image: busybox:1.37.0
    command: [printf, '%s\n', {inputValue: message}]
