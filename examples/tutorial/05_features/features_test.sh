#!/usr/bin/env bash
source examples/tutorial/expect.sh

# The distances have the mean 5 and the deviation 2. Lima is the commonest city, and then Quito.
fitted="$TEST_TMPDIR/trips.fitted"
05_features/fit 05_features/trips.csv "$fitted"
expect '1\.5 1' 05_features/serve "$fitted" 8 Quito
expect '-2 -1' 05_features/serve "$fitted" 1 Oslo

../../tools/penstock transform "$fitted" 05_features/trips.csv -o "$TEST_TMPDIR/features.csv"
expect '-1\.5,0' cat "$TEST_TMPDIR/features.csv"
