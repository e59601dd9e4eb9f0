#include <cet.h>

#include "shim/base/layout.h"

  .text
// int call_with_arguments(const struct call *call, void *target, size_t stack_words)
  .globl call_with_arguments
  .hidden call_with_arguments
  .type call_with_arguments, @function
call_with_arguments:
  .cfi_startproc
  push %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdi, %r10
  mov %rsi, %r11
  mov CALL_STACK(%r10), %rsi
  test $1, %dl
  jz 2f
  push %rax // keeps the stack aligned
  jmp 2f
1:
  push (%rsi, %rdx, 8)
2:
  dec %rdx
  jns 1b
  mov CALL_REGISTERS(%r10), %rdi
  mov CALL_REGISTERS + 8(%r10), %rsi
  mov CALL_REGISTERS + 16(%r10), %rdx
  mov CALL_REGISTERS + 24(%r10), %rcx
  mov CALL_REGISTERS + 32(%r10), %r8
  mov CALL_REGISTERS + 40(%r10), %r9
  movsd CALL_FLOATS(%r10), %xmm0
  movsd CALL_FLOATS + 8(%r10), %xmm1
  call *%r11
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size call_with_arguments, . - call_with_arguments

  .section .note.GNU-stack, "", @progbits
