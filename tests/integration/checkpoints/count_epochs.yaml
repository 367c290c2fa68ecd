name: Count epochs
description: Stands for a trainer. It prints each epoch, and adds `rate` to a sum.
inputs:
- {name: rate, type: Integer, default: 1}
- {name: data, type: Dataset, optional: true}
- name: killed_at
  type: Integer
  default: 60
  description: If it started from nothing, it gets SIGKILL in this epoch.
- {name: checkpoint, type: Checkpoint}
outputs:
- {name: sum, type: Integer}
- {name: epochs_run, type: Integer}
