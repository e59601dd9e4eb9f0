// The numbers that the assembly and the C code must agree on. Static assertions check each one.
#pragma once

// struct call
#define CALL_REGISTERS 0
#define CALL_FLOATS 48
#define CALL_STACK 64
#define CALL_SIZE 136

#define ENTERED_ROUTED 0x10000 // with a function's number: the call is known to be for the observed runtime

// struct thread
#define THREAD_RECORD 0
#define THREAD_POPPED_AT 8
#define THREAD_PENDING 16
#define THREAD_DEVICE 20

// struct record_thread
#define RECORDED_CALLS 0
#define RECORDED_READS 8
#define RECORDED_RUNNING 16
#define RECORDED_RETURN_ADDRESS 24

// known_callers
#define PAGE_SHIFT 12
#define CALLERS_NO_PAGES 0x80000
