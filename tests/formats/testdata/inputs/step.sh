#!/bin/sh
set -e
echo "doing $1"
case "$1" in
  write) echo "$2" > "$3" ;;
  count) wc -c < "$2" > "$3" ;;
  check) test "$2" != fail ;;
esac
