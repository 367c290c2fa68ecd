#!/usr/bin/env bash
source examples/tutorial/expect.sh

04_logs/curves run --root "$TEST_TMPDIR" --param trips=trips.txt

# After n steps the loss is 0.6 + 145.8 * (1 - 48.4 * rate)^(2n).
events=(../../tools/penstock events "$TEST_TMPDIR"/runs/*/tensorboard_logs)
expect '.*,loss,0,[0-9.]*,146\.4' "${events[@]}"
expect '.*rate=0\.0001,loss,99,[0-9.]*,56\.3[0-9]*' "${events[@]}"
expect '.*,loss,99,[0-9.]*,0\.607[0-9]*' "${events[@]}"
