// The exported functions: one wrapper for each line of the function table.
//
// Assembly, because a wrapper must pass on arguments whose types it does not know. A call that succeeds only
// counts itself; the C code applies the successes to the model when it next needs it. The model is not touched
// before the real call, so an exception, longjmp or cancellation that crosses a wrapper leaves nothing to undo.
#include <cet.h>

#include "common/roles.h"
#include "shim/base/layout.h"
#include "shim/base/platform.h"

#ifndef HIPERR_NVIDIA
#define CHANGE(name, ...) .set .Lhas_changed_##name, 1
#include "common/tables/hip_changes.def"
#endif

// The digits of function_tag.
  .set .Ldigits, 0
  .irpc letter, _0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz
    .set .Ldigits, .Ldigits + 1
    .set .Ldigit_\letter, .Ldigits
  .endr

.macro compute_tag name
  .set .Ltag, 0
  .irpc letter, \name
    .set .Ltag, (.Ltag * 67 + .Ldigit_\letter) & 0x7fffffff
  .endr
.endm

.macro grow_frame bytes
  .cfi_adjust_cfa_offset \bytes
.endm

.macro push_all operands:vararg
  .irp operand, \operands
    push \operand
    grow_frame 8
  .endr
.endm

.macro drop bytes
  .if \bytes
    add $\bytes, %rsp
    grow_frame -\bytes
  .endif
.endm

.macro end_call
  drop .Lkept
  pop %rdx
  grow_frame -8
  .if !.Lis_reader
    movl $0, RECORDED_RUNNING(%rdx)
  .endif
.endm

.macro wrapper name, stack_words, role
  .set .Lis_reader, \role == ROLE_GET || \role == ROLE_PEEK || \role == ROLE_EXT
  // The bytes of the registers that are needed after the call: a launch's, the device, pointers, or a
  // change's subject.
  .set .Lkept, 0
  .if (\role >= FIRST_LAUNCH_ROLE && \role <= LAST_LAUNCH_ROLE) || \role == ROLE_SET_DEVICE
    .set .Lkept, 48
  .endif
  .if (\role >= ROLE_COPY && \role <= ROLE_FILL) || \role == ROLE_WAIT_COPY || \role == ROLE_FREE
    .set .Lkept, 48
  .endif
  .ifdef .Lhas_changed_\name
    .set .Lkept, 48
  .endif
  .set .Lpadding, 8 * (\stack_words & 1)
  .set .Lcopied, 8 * \stack_words + .Lpadding
  compute_tag \name

  .text
  .globl \name
  .type \name, @function
  .p2align 6
\name:
.Lexported_\name:
  .cfi_startproc
  _CET_ENDBR
  // Has code on the caller's page been seen to be the program's own, and to belong to the observed runtime?
  mov (%rsp), %eax
  movzwl 4(%rsp), %r10d
  shr $PAGE_SHIFT, %eax
  lea known_callers(%rip), %r11
  add (%r11, %r10, 8), %rax
  cmpb $0, CALLERS_NO_PAGES(%r11, %rax)
  je .Lunrouted_\name
.Lrouted_\name:
  _CET_ENDBR
  mov this_thread@gottpoff(%rip), %r10
  mov %fs:THREAD_RECORD(%r10), %r11
  mov direct_targets + 8 * .Lfunction(%rip), %rax
  // One test finds a NULL in either. If two addresses share no bit, the call takes the slow path, which is right too.
  test %r11, %rax
  jz .Ldispatched_\name
  .if .Lis_reader
    cmpl $0, %fs:THREAD_PENDING(%r10)
    jne .Ldispatched_\name
    incq RECORDED_READS(%r11)
    cmpb $0, reads_are_passed_on(%rip)
    jne .Lpassed_on_\name
  .else
    mov (%rsp), %r10
    movq $.Ltag, RECORDED_RUNNING(%r11) // also clears running_site
    mov %r10, RECORDED_RETURN_ADDRESS(%r11)
  .endif

  push_all %r11 // also aligns the stack
  .if .Lkept
    push_all %r9, %r8, %rcx, %rdx, %rsi, %rdi
  .endif
  .if .Lpadding
    push_all %r11
  .endif
  .rept \stack_words
    push .Lkept + .Lcopied + 8(%rsp)
    grow_frame 8
  .endr
  call *%rax
  drop .Lcopied

  test %eax, %eax
  jnz .Lfinish_\name
  .cfi_remember_state
  .if \role == ROLE_SET_DEVICE
    mov (%rsp), %edx
    mov this_thread@gottpoff(%rip), %rcx
    mov %edx, %fs:THREAD_DEVICE(%rcx)
  .endif
  end_call
  .if !.Lis_reader && \role != ROLE_NEUTRAL
    incq RECORDED_CALLS(%rdx)
  .endif
  .if \role == ROLE_POP_CONFIGURATION
    mov RECORDED_CALLS(%rdx), %rdx
    mov this_thread@gottpoff(%rip), %rcx
    mov %rdx, %fs:THREAD_POPPED_AT(%rcx)
  .endif
  ret

  .if .Lis_reader
.Lpassed_on_\name:
    jmp *%rax // nothing is pending, and the answer is of no interest
  .endif
.Lunrouted_\name:
  mov $.Lfunction, %r11d
  jmp enter_dispatch
.Ldispatched_\name:
  mov $.Lfunction | ENTERED_ROUTED, %r11d
  jmp enter_dispatch
.Lfinish_\name:
  .cfi_restore_state
  mov %eax, %edi
  mov $.Lfunction, %esi
  .if .Lkept
    mov %rsp, %rdx
  .else
    xor %edx, %edx
  .endif
  lea .Lkept + 16(%rsp), %rcx
  call wrappers_finish
  end_call
  ret
  .cfi_endproc
  .size \name, . - \name

  .section .rodata
  .long .Lexported_\name - wrappers, .Lrouted_\name - wrappers, .Ltag
  .set .Lfunction, .Lfunction + 1
.endm

  .section .rodata
  .globl wrappers
  .hidden wrappers
  .p2align 4
wrappers:
  .set .Lfunction, 0
#define FUNCTION(name, stack_words, role) wrapper name, stack_words, ROLE_##role
#include FUNCTION_TABLE

  .text
// Turns the arguments into a struct call for wrappers_dispatch. %r11d holds the function's number.
  .type enter_dispatch, @function
enter_dispatch:
  .cfi_startproc
  sub $CALL_SIZE, %rsp
  grow_frame CALL_SIZE
  mov %rdi, CALL_REGISTERS(%rsp)
  mov %rsi, CALL_REGISTERS + 8(%rsp)
  mov %rdx, CALL_REGISTERS + 16(%rsp)
  mov %rcx, CALL_REGISTERS + 24(%rsp)
  mov %r8, CALL_REGISTERS + 32(%rsp)
  mov %r9, CALL_REGISTERS + 40(%rsp)
  movsd %xmm0, CALL_FLOATS(%rsp)
  movsd %xmm1, CALL_FLOATS + 8(%rsp)
  lea CALL_SIZE + 8(%rsp), %rax
  mov %rax, CALL_STACK(%rsp)
  mov %rsp, %rdi
  mov %r11d, %esi
  call wrappers_dispatch
  add $CALL_SIZE, %rsp
  grow_frame -CALL_SIZE
  ret
  .cfi_endproc
  .size enter_dispatch, . - enter_dispatch

  .section .note.GNU-stack, "", @progbits
