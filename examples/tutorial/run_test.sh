#!/usr/bin/env bash
# The last run of the tutorial prints what the page says.
set -euxo pipefail

pipeline=examples/tutorial/pipeline
text="Rain falls. Water finds its level."
"$pipeline" run --root "$TEST_TMPDIR" --param text="$text" | grep -Fx 'words: [2,4]'
[[ "$("$pipeline" runs logs --root "$TEST_TMPDIR" | grep '^Words')" == 'Words: 4' ]]
