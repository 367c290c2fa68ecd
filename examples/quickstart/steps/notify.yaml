name: Notify
description: Says in its log how the job ended.
inputs:
- {name: status, type: PipelineTaskFinalStatus}
