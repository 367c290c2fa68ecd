#!/usr/bin/env bash
# Usage: check.sh CASES.cc MESSAGES.txt
#
# A line "// error: PATTERN" starts a case, which lasts until the next one. The
# first error that the case causes must match that extended regular expression.
# What is above the first case must build. GCC reports a failed instantiation of
# a template only once, so two cases must not share one.
set -euo pipefail

awk -F: -v source="$1" '
  FILENAME == source {
    if (sub(/^ *\/\/ error: /, "")) pattern[current = FNR] = $0
    case_at[FNR] = current
    next
  }
  $1 == source && / required from here$/ { line = $2 }
  /: (fatal )?error: / {
    if ($1 == source) line = $2
    id = case_at[line] + 0
    if (!(id in first)) first[id] = $0
  }
  END {
    if (!current) { print source ": no cases"; failed = 1 }
    if (0 in first) { print "outside any case: " first[0]; failed = 1 }
    for (id in pattern) {
      if (id in first && first[id] ~ pattern[id]) continue
      print source ":" id ": expected an error that matches " pattern[id]
      print "  but got " (id in first ? first[id] : "none")
      failed = 1
    }
    exit failed
  }
' "$1" "$2"
