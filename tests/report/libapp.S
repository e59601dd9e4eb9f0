// The module of hand-made records. Each multiple of 16 is a return address, and the result there is used.
	.text
	.cfi_startproc
	.rept 1100
	mov %eax, result(%rip)
	xor %eax, %eax
	ret
	.fill 2, 1, 0x90
	call callee
	.endr
	.cfi_endproc
callee:
	.cfi_startproc
	jmp *%rbx
	.cfi_endproc
	.lcomm result, 4
	.section .note.GNU-stack, "", @progbits
