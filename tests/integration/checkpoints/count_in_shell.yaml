name: Count in shell
description: Does what count_epochs.yaml does, as a container.
inputs:
- {name: rate, type: Integer, default: 1}
- {name: state, type: Checkpoint}
outputs:
- {name: sum, type: Integer}
- {name: epochs_run, type: Integer}
implementation:
  container:
    image: busybox:1.37.0
    command:
    - sh
    - -ec
    - |
      start=0 sum=0
      [ ! -e "$1/state" ] || read -r start sum <"$1/state"
      epoch=$start
      while [ $epoch -lt 100 ]; do
        epoch=$((epoch + 1)) sum=$((sum + $0))
        echo "epoch $epoch"
        [ "$start $epoch" != "0 60" ] || exit 137
        echo $epoch $sum >"$1/new"; mv "$1/new" "$1/state"
      done
      echo $sum >"$2"; echo $((100 - start)) >"$3"
    - {inputValue: rate}
    - {checkpointPath: state}
    - {outputPath: sum}
    - {outputPath: epochs_run}
