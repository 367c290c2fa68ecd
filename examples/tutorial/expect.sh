# What the lessons' tests start with. They run in Bazel's copy of the checkout.
set -euo pipefail
export PENSTOCK_ENGINE=none
cd examples/tutorial

# expect PATTERN COMMAND...
# The command succeeds, and a whole line of its output matches the extended regular expression.
expect() {
  local pattern="$1" output
  shift
  output="$("$@")"
  if ! grep -qxE -- "$pattern" <<<"$output"; then
    printf 'no line matches "%s" in the output of %s:\n%s\n' "$pattern" "$*" "$output" >&2
    exit 1
  fi
}
