#!/usr/bin/env bash
# each_target.sh FUZZ [LIBFUZZER_FLAG...] runs every target of the fuzzer.
set -euo pipefail

fuzz="$1"
shift
targets="$("$fuzz" --list)"
[[ -n "$targets" ]]
for target in $targets; do
  "$fuzz" "$target" -verbosity=0 "$@"
done
