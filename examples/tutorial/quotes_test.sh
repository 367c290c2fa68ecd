#!/usr/bin/env bash
# Each block of C++, YAML or Starlark in the tutorial starts with a comment that
# names a file. The rest of the block must be whole lines of that file, in a row.
set -euo pipefail
cd examples/tutorial

number=0 quotes=0 status=0
while IFS= read -r line; do
  ((++number))
  [[ "$line" =~ ^\`\`\`(cpp|yaml|starlark)$ ]] || continue
  IFS= read -r heading
  start=$((++number))
  file="${heading#* }"
  quote=$'\n'
  while IFS= read -r line && ((++number)) && [[ "$line" != '```' ]]; do
    quote+="$line"$'\n'
  done
  ((++quotes))
  if [[ ! -f "$file" ]]; then
    echo "docs/tutorial.md:$start: error: this line names no file under examples/tutorial"
    status=1
  elif [[ $'\n'"$(<"$file")"$'\n' != *"$quote"* ]]; then
    echo "docs/tutorial.md:$start: error: this block is not in examples/tutorial/$file"
    status=1
  fi
done <tutorial.md

if ((quotes == 0)); then
  echo "docs/tutorial.md: error: it quotes nothing"
  status=1
fi
exit "$status"
