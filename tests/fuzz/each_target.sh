#!/usr/bin/env bash
# each_target.sh FUZZ [LIBFUZZER_FLAG...] runs every target of the fuzzer.
set -euo pipefail

fuzz="$1"
shift
for target in spec ir condition placeholder events fitted parquet; do
  "$fuzz" "$target" -verbosity=0 "$@"
done
