name: Tidy
inputs:
- {name: status, type: PipelineTaskFinalStatus}
implementation:
  container:
    image: example.invalid/tidy
    command: [tidy, {inputValue: status}]
