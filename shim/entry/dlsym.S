// dlsym and dlvsym. glibc resolves RTLD_NEXT and RTLD_DEFAULT by the return address, so whichever function
// answers must be reached by a jump, and C does not guarantee one.
#include <cet.h>

.macro hook name
  .text
  .globl \name
  .type \name, @function
  .p2align 4
\name:
  .cfi_startproc
  _CET_ENDBR
  .irp register, %rdi, %rsi, %rdx
    push \register
    .cfi_adjust_cfa_offset 8
  .endr
  mov 24(%rsp), %rdx // the caller
  call choose_\name
  .irp register, %rdx, %rsi, %rdi
    pop \register
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%rax
  .cfi_endproc
  .size \name, . - \name
.endm

hook dlsym
hook dlvsym

  .section .note.GNU-stack, "", @progbits
