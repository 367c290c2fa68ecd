#!/usr/bin/env bash
# Usage: check.sh COMPILER CASES.cc MESSAGES.txt
#
# A line "// error: PATTERN" starts a case, which lasts until the next one. The
# first error that the case causes must match that extended regular expression.
# If Clang words it in another way, a line "// clang: PATTERN" follows.
# What is above the first case must build. A compiler reports a failed
# instantiation of a template only once, so two cases must not share one.
set -euo pipefail

awk -F: -v compiler="$1" -v source="$2" '
  function blame(line) {
    last_line = line
    id = case_at[line] + 0
    if (!(id in first)) first[id] = error
    error = ""
  }
  FILENAME == source {
    if (sub(/^ *\/\/ error: /, "")) pattern[current = FNR] = $0
    if (sub("^ *// " compiler ": ", "")) pattern[current] = $0
    case_at[FNR] = current
    next
  }
  # For an error in a header, GCC names the line of the case before it, and Clang after it,
  # unless it is the same as for the error before.
  $1 == source && / required from here$/ { required_from = $2 }
  /: (fatal )?error: / {
    if (error != "") blame(last_line)
    error = $0
    if ($1 == source) blame($2)
    else if (compiler == "gcc") blame(required_from)
  }
  error != "" && $1 == source { blame($2) }
  END {
    if (error != "") blame(last_line)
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
' "$2" "$3"
