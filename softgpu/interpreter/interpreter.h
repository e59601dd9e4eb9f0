// Executes gfx90a kernels on the CPU. This is the only header that code outside this folder includes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Flat addresses with these upper 32 bits name a workgroup's LDS and a lane's scratch memory.
enum { SHARED_APERTURE_HIGH = 0x10000, PRIVATE_APERTURE_HIGH = 0x20000 };

// Before the first kernel runs: use the code for any x86-64 processor, even where AVX2 is there.
void interpreter_avoid_avx2(void);

// The instructions of one loaded code object, each decoded when a kernel first comes near it.
struct decoded_code;

// Cheap: nothing is read, and comgr is not loaded, until a kernel runs. The image is the code object as it is
// laid out in memory, and must outlive the result. Kernels cannot jump out of it.
struct decoded_code *decoded_code_create(const void *image, size_t size);
void decoded_code_destroy(struct decoded_code *code);

struct accessible_range {
  uint64_t start, size;
};

struct launch {
  struct decoded_code *code; // holds the kernel descriptor that the packet names
  const void *packet;        // an AQL kernel dispatch packet, which is copied
  const void *queue;         // the amd_queue_t; only handed on to the kernel
  uint64_t dispatch_id;

  // The callbacks are called by the threads in grid_run, several at once.
  void *context;
  // Finds the memory that holds an address: allocations, kernel arguments, signals, the queue and images.
  // An answer is remembered until that call of grid_run returns, and the memory must stay mapped so long.
  bool (*find_range)(void *context, uint64_t address, bool to_write, struct accessible_range *range);
  // The kernel asks for the host's attention (s_sendmsg), having changed a signal with this event number.
  void (*interrupt)(void *context, uint32_t event);
};

enum kernel_fault_kind {
  KERNEL_FAULT_MEMORY,      // an access outside every range, or a write to one that cannot be written
  KERNEL_FAULT_APERTURE,    // an access outside the LDS or scratch memory, or a jump out of the code object
  KERNEL_FAULT_INSTRUCTION, // an instruction or modifier that is not built, or bytes that are no instruction
  KERNEL_FAULT_TRAP,        // abort(), or a failed assert
  KERNEL_FAULT_LAUNCH,      // the kernel cannot start: a bad packet or descriptor, no comgr, no host memory
};

struct kernel_fault {
  enum kernel_fault_kind kind;
  uint64_t pc;      // the instruction's address; 0 for KERNEL_FAULT_LAUNCH
  uint64_t address; // for KERNEL_FAULT_MEMORY, the first byte that was refused
  uint32_t workgroup[3];
  // What the kernel did, to follow its name: "wrote 4 bytes at 0x10 (global_store_dword v[0:1], v2, off)".
  char text[256];
};

// A launched kernel: its workgroups, with their registers, LDS and scratch memory.
struct grid;

// NULL if the host is out of memory. Any other reason why the kernel cannot start is a fault of grid_run.
struct grid *grid_create(const struct launch *launch);

// No thread may be in grid_run. Destroying an unfinished grid is how a kernel is interrupted.
void grid_destroy(struct grid *grid);

enum grid_state {
  GRID_RUNNING, // call again
  GRID_WAITING, // call again, but its waves only slept or polled memory: let other threads run first
  GRID_TAKEN,   // other threads are running all that is left; it may have work again when one of them returns
  GRID_DONE,    // every workgroup has ended
  GRID_FAULTED, // see grid_fault; other threads may still be finishing their slices
};

// Runs workgroups for one slice, about a millisecond, whatever the kernel does. Any number of threads may
// call it at once. A workgroup that waits is set aside and further ones are started, so that spinning and
// grid barriers (cooperative launches) end on any number of threads. Once a call has answered GRID_DONE or
// GRID_FAULTED, every later one answers the same. The caller's floating-point mode is kept.
enum grid_state grid_run(struct grid *grid);

// The first fault, after GRID_FAULTED.
const struct kernel_fault *grid_fault(const struct grid *grid);

uint64_t grid_workgroup_count(const struct grid *grid);

// The wave-instructions of the slices that have ended.
uint64_t grid_instruction_count(const struct grid *grid);
