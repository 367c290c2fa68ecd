# A stub jumps here the first time that it is called, with its LazyFunction in
# r11. This keeps every register that can carry an argument, has the function
# looked up, and jumps to it. The function then returns, or throws, straight to
# the stub's caller.

.text
.globl PenstockFirstCall
.hidden PenstockFirstCall
.type PenstockFirstCall, @function
PenstockFirstCall:
  .cfi_startproc
  .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .cfi_adjust_cfa_offset 8
  .endr
  sub $128, %rsp
  .cfi_adjust_cfa_offset 128
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movaps %xmm\i, 16 * \i(%rsp)
  .endr

  mov %r11, %rdi
  call PenstockLookUp
  mov %rax, %r11

  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movaps 16 * \i(%rsp), %xmm\i
  .endr
  add $128, %rsp
  .cfi_adjust_cfa_offset -128
  .irp register, r9, r8, rcx, rdx, rsi, rdi, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc

.section .note.GNU-stack, "", @progbits
