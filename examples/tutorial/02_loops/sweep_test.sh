#!/usr/bin/env bash
source examples/tutorial/expect.sh

# After n steps the loss is 0.6 + 145.8 * (1 - 48.4 * rate)^(2n), and the last is taken after 99.
expect 'losses: \[56\.3[0-9]*,0\.(6|600000[0-9]*|599999[0-9]*)\]' \
  02_loops/sweep run --root "$TEST_TMPDIR" --param trips=trips.txt
expect 'bad rate: 0\.0001' 02_loops/sweep runs logs --root "$TEST_TMPDIR"
expect 'good rate: 0\.01' 02_loops/sweep runs logs --root "$TEST_TMPDIR"
