name: Merge logs
description: Gathers TensorBoard runs in one folder, so that their curves share a chart.
inputs:
- {name: parts, type: 'List[Artifact]'}
outputs:
- {name: logs, type: Artifact}
