name: Summarize
inputs:
- {name: models, type: 'List[Model]', optional: true}
- {name: title, type: String, optional: true}
- {name: status, type: PipelineTaskFinalStatus}
implementation:
  container: {image: busybox, command: [summarize]}
