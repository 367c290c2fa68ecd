#!/usr/bin/env bash
# Usage: write_stubs.sh OUT.s OBJDUMP LIBRARY.so...
#
# Writes an x86-64 stub for each function that the libraries define. A stub puts
# the address of its LazyFunction (see lazy_calls.cc) in r11, which carries no
# argument, and jumps to the address that is stored there. Each stub has its own
# sections, so that the linker drops those that are not called.
#
# Variables get no stub. A program that uses one loads its library at the start.
set -euo pipefail

out="$1" objdump="$2"
shift 2
"$objdump" --private-headers --dynamic-syms "$@" | awk '
  $1 == "SONAME" {
    library++
    printf ".section .rodata.lazy%d,\"a\"\n", library
    printf ".ascii \"penstock-loads-later:\"\n"
    printf ".Llibrary%d: .asciz \"%s\"\n", library, $2
  }
  $2 == "g" && $3 == "DF" && $4 == ".text" {
    n++
    printf ".section .rodata.lazy_name%d,\"a\"\n", n
    printf ".Lname%d: .asciz \"%s\"\n", n, $NF
    printf ".section .data.lazy%d,\"aw\"\n.balign 8\n", n
    printf ".Lfunction%d: .quad PenstockFirstCall, .Llibrary%d, .Lname%d\n", n, library, n
    printf ".section .text.lazy%d,\"ax\"\n", n
    printf ".weak %s\n.hidden %s\n.type %s, @function\n.balign 2\n", $NF, $NF, $NF
    printf "%s: lea .Lfunction%d(%%rip), %%r11\njmp *(%%r11)\n", $NF, n
  }
  END {
    print ".section .note.GNU-stack,\"\",@progbits"
    if (!n) { print "error: the libraries define no function" >"/dev/stderr"; exit 1 }
  }
' >"$out"
