// The entries of the record file that concern kernels and their launches.
#pragma once

#include <stdint.h>

enum kernel_event_kind { KERNEL_FAULT, KERNEL_OUT_OF_BOUNDS, KERNEL_RACE };

enum kernel_action {
  ACTION_READ,
  ACTION_WRITE, // also an atomic
  ACTION_TRAP,  // abort(), or a failed assert
  ACTION_OTHER, // the event's text says what
};

// What the address of a read or a write is.
enum kernel_address {
  ADDRESS_UNMAPPED, // and near no allocation
  ADDRESS_NULL,     // or an offset from it
  ADDRESS_HOST,     // the host's own memory
  ADDRESS_PEER,     // in the allocation, which is another GPU's, and peer access is not enabled
  ADDRESS_FREED,    // in the allocation, which was freed
  ADDRESS_OUTSIDE,  // before or past the allocation, which is the nearest of the program's
  ADDRESS_DENIED,   // in the allocation, whose protection forbids the access
  ADDRESS_LDS,      // an offset; the allocation has base 0, and the size that the launch declared
  ADDRESS_SCRATCH,  // the same, for a thread's private memory
};

struct record_shape {
  uint32_t grid[3]; // in blocks
  uint32_t block[3];
};

struct record_access {
  uint64_t address;
  uint32_t size;
  uint32_t thread[3];
};

// RECORD_KERNEL_EVENT: what the software GPU saw a kernel do. Its count is that of the accesses. The frames
// of its stacks lie in code objects, and their offsets are inside the instruction or the call, and not after
// it. Strings: the kernel's mangled name; words to follow that name (or empty).
struct record_kernel_event {
  uint32_t kind;                          // enum kernel_event_kind
  uint32_t address_kind;                  // enum kernel_address
  uint32_t launch_site;                   // of the launch, or of the graph's replay; may be 0
  uint32_t stack;                         // 0 if the kernel did not start
  uint32_t action;                        // enum kernel_action
  uint32_t earlier_stack, earlier_action; // the other side of a race

  // The rest is of the first occurrence.
  uint32_t allocation_site, free_site; // may be 0
  int32_t gpu, allocation_gpu;         // counted from 0; -1 for the host's memory
  uint32_t block[3];
  struct record_shape shape;
  struct record_access access, earlier;
  uint64_t allocation_base, allocation_size;
};

enum record_fault_flags {
  FAULT_ABORTED = 1 << 0,        // the runtime ended the process, and no call got an error
  FAULT_LAUNCHES_BLOCK = 1 << 1, // each launch waited for its kernel
};

// RECORD_FAULT: the runtime has learnt that a kernel stopped the device. A process has at most one. Its count
// is that of the calls and reads that got the error, or 1 for an abort.
// String: the error's name (empty for an abort).
struct record_fault {
  uint32_t site; // the first call or read that got the error; 0 for an abort
  int32_t error;
  uint32_t flags;
  uint32_t reserved;
};

// The launches of a process get rising numbers above 0, until it has a fault. A stream is its handle, and 0
// is the device's null stream.

// RECORD_LAUNCH: the launches of one kernel or graph from one site on one stream. On a real GPU, unless
// launches block, the site has only the innermost frames, and no test. String: the kernel's mangled name
// (empty for a graph, or if it is unknown).
struct record_launch {
  uint64_t last_number; // mutable
  uint64_t stream;
  int32_t device;
  uint32_t site;
};

#define ALL_STREAMS UINT64_MAX

// RECORD_WAIT: the launches on a stream, or on ALL_STREAMS of a device, have ended well up to this number.
struct record_wait {
  uint64_t last_number; // mutable
  uint64_t stream;
  int32_t device;
  uint32_t reserved;
};

// RECORD_REFUSAL: what a launch asked for when it first had that failure.
// String: why it was refused, as in "1024 threads; the kernel's launch bounds allow 256"; empty in doubt.
struct record_refusal {
  uint32_t failure;
  uint32_t reserved;
  struct record_shape shape;
  uint64_t shared_bytes; // dynamic
};
