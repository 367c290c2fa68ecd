#!/usr/bin/env bash
source examples/tutorial/expect.sh

# By least squares the price is 297 / 121, and the loss is 3 / 5.
run=(01_pipeline/first run --root "$TEST_TMPDIR" --param trips=trips.txt)
expect 'loss: 0\.(6|600000[0-9]*|599999[0-9]*)' "${run[@]}"
expect '2\.45455' cat "$("${run[@]}" | sed -n 's/^model: //p')"
