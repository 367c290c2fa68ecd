name: Locate TensorBoard logs
description: Tells the place of a board, which is beside the folders of the run's tasks.
outputs:
- {name: uri, type: String}
- {name: marker, type: Artifact, description: A file whose own URI shows where the run's folder is.}
implementation:
  container:
    image: busybox:1.37.0
    command:
    - sh
    - -euc
    - |
      # An output is at RUN/TASK/ID/NAME on a cluster, and at RUN/tasks/TASK/NAME locally.
      mkdir -p "$(dirname "$2")" "$(dirname "$3")"
      printf '%s' "${1%/*/*/*}/$PENSTOCK_BOARD" | tee "$2" >"$3"
    - locate
    args:
    - {outputUri: marker}
    - {outputPath: marker}
    - {outputPath: uri}
