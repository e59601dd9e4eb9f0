// Functions that are read and never run. A label NAME marks the return address of the call that a test asks about.
	.intel_syntax noprefix
	.macro function name
	.type function_\name, @function
function_\name:
	.cfi_startproc
	.endm
	.macro end name
	.cfi_endproc
	.size function_\name, . - function_\name
	.endm
	.macro mark name
	.globl \name
\name:
	.endm
	// A function with a frame of 24 bytes, and the call in question.
	.macro begin name, callee=hipGetLastError
	function \name
	sub rsp, 24
	.cfi_adjust_cfa_offset 24
	call \callee
	mark \name
	.endm
	.macro finish name
9:	xor eax, eax
	add rsp, 24
	ret
	end \name
	.endm
	.macro stub name
	.type \name, @function
\name:	jmp rbx
	.size \name, . - \name
	.endm

	.text
	stub hipGetLastError
	stub hipPeekAtLastError
	stub hipSetDevice

	begin overwritten
	finish overwritten

	begin stored
	mov [rip + variable], eax
	finish stored

	begin passed
	mov edi, eax
	call putchar@plt
	finish passed

	begin accepts_two
	test eax, 0xfffffffd
	je 9f
	call abort@plt
	finish accepts_two

	begin loops
1:	test eax, eax
	je 9f
	inc qword ptr [rip + __gcov0.loops]
	call hipGetLastError
	jmp 1b
	finish loops

	begin counts
1:	test eax, eax
	je 9f
	inc dword ptr [rip + variable]
	call hipGetLastError
	jmp 1b
	finish counts

	begin guards, hipPeekAtLastError
	test eax, eax
	je 9f
	call hipGetLastError
	finish guards

	begin pairs, hipPeekAtLastError
	mov [rsp], eax
	call hipSetDevice
	call hipPeekAtLastError
	mark second_of_pair
	cmp eax, [rsp]
	je 9f
	call abort@plt
	finish pairs

	begin lies_above_an_object
	mov [rsp + 16], eax
	mov rdi, rsp
	call time@plt
	finish lies_above_an_object

	begin jumps_anywhere
	jmp rbx
	finish jumps_anywhere

	begin returns_in_rdx
	mov edx, eax
	finish returns_in_rdx

	begin takes_rax, function_returns_in_rdx
	mov [rip + variable], eax
	xor edx, edx
	finish takes_rax

	begin takes_rdx, function_returns_in_rdx
	mov [rip + variable], edx
	finish takes_rdx

	function writes_output
	push rbx
	.cfi_adjust_cfa_offset 8
	mov rbx, rdi
	call hipGetLastError
	mark writes_output
	mov [rbx], eax
	pop rbx
	ret
	end writes_output

	function ignores_output
	sub rsp, 24
	.cfi_adjust_cfa_offset 24
	mov rdi, rsp
	call function_writes_output
	mark ignores_output
	finish ignores_output

	begin drains_at_once, hipSetDevice
	call hipSetDevice
	call hipGetLastError
	finish drains_at_once

	begin drains_after_a_check, hipSetDevice
	call hipSetDevice
	test eax, eax
	jne 9f
	call hipGetLastError
	finish drains_after_a_check

	.bss
	.type __gcov0.loops, @object
	.size __gcov0.loops, 8
__gcov0.loops:
	.zero 8
variable:
	.zero 8
	.section .note.GNU-stack, "", @progbits
