// Executes AMD GPU kernels on the CPU. This is the only header that code outside this folder includes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Flat addresses with these upper 32 bits name a workgroup's LDS and a lane's scratch memory.
enum { SHARED_APERTURE_HIGH = 0x10000, PRIVATE_APERTURE_HIGH = 0x20000 };

// The limits of every target, in work-items and in bytes. Scratch memory is counted for one work-item.
enum { MAX_WORKGROUP_SIZE = 1024, MAX_LDS_SIZE = 64 << 10, MAX_SCRATCH_SIZE = 128 << 10 };

enum architecture { CDNA2, CDNA3, RDNA2, RDNA3 };

// A processor whose code executes. A code object's ELF header says for which one it is.
struct target {
  const char *name, *generic_name; // "gfx942" and "gfx9-4-generic"; the second may be NULL
  enum architecture architecture;
  uint8_t machine, generic_machine; // the low byte of e_flags for those two names
  uint8_t wave_size;                // unless a kernel asks for 64
  bool has_sramecc;
};

// NULL if the code of this processor, such as "gfx942", does not execute.
const struct target *target_named(const char *name);

// Before the first kernel runs: use the code for any x86-64 processor, even where AVX2 is there.
void interpreter_avoid_avx2(void);

// The instructions of one loaded code object, each decoded when a kernel first comes near it.
struct decoded_code;

// Cheap: comgr is not loaded until a kernel runs. The image is the code object as it is laid out in memory,
// from its ELF header on, and must outlive the result.
struct decoded_code *decoded_code_create(const void *image, size_t size);
void decoded_code_destroy(struct decoded_code *code);

struct accessible_range {
  uint64_t start, size;
  char *host;            // where its start lies in the host's memory; NULL for the same address
  bool is_out_of_bounds; // it is mapped, but no allocation has it: accesses are made, and reported
};

enum kernel_fault_kind {
  KERNEL_FAULT_MEMORY,      // an access outside every range, or a write to one that cannot be written
  KERNEL_FAULT_APERTURE,    // an access outside the scratch memory, an unaligned atomic, or a wild jump
  KERNEL_FAULT_INSTRUCTION, // an instruction that is illegal on a card too
  KERNEL_FAULT_TRAP,        // abort(), or a failed assert
  KERNEL_FAULT_LAUNCH,      // the kernel cannot start or go on: a bad packet or descriptor, no host memory
  KERNEL_FAULT_NOT_BUILT,   // an instruction, form or mode that is not built, or no comgr to decode with
  // After these two the kernel goes on.
  KERNEL_FAULT_BOUNDS, // an access out of bounds or beyond the LDS, or a read just beyond the scratch memory
  KERNEL_FAULT_RACE,
};

enum { MAX_CALLERS = 15 };

// What one work-item did.
struct kernel_access {
  uint64_t pc;                   // the instruction's address; 0 if the kernel did not start
  uint64_t callers[MAX_CALLERS]; // return addresses, the innermost first
  uint32_t caller_count;
  uint32_t thread[3];
  uint64_t address; // of its first byte; in LDS and scratch memory, the flat address
  uint32_t size;    // 0 if the instruction accessed no memory
  bool is_write;    // also for an atomic
};

struct kernel_fault {
  enum kernel_fault_kind kind;
  uint32_t workgroup[3];
  struct kernel_access access;
  struct kernel_access earlier; // the other side of a race
  uint64_t address;             // the first byte that was refused, out of bounds or raced for
  uint32_t limit;               // if that is in LDS or scratch memory, how many bytes the launch has there
  uint32_t count;               // the lanes of this wave that did the same
  // What the kernel did, to follow its name: "wrote 4 bytes at 0x10 (global_store_dword v[0:1], v2, off)".
  // Empty where the kernel goes on.
  char text[256];
};

struct launch {
  struct decoded_code *code; // holds the kernel descriptor that the packet names
  const void *packet;        // an AQL kernel dispatch packet, which is copied
  const void *queue;         // the amd_queue_t; only handed on to the kernel
  uint64_t dispatch_id;
  bool checks_bounds;
  bool checks_races; // the same in all launches of a process

  // The callbacks are called by the threads in grid_run, several at once.
  void *context;
  // Finds the memory that holds an address: allocations, kernel arguments, signals, the queue and images.
  // An answer is remembered until that call of grid_run returns, and the memory must stay mapped so long.
  // The range comes in as zeros.
  bool (*find_range)(void *context, uint64_t address, bool to_write, struct accessible_range *range);
  // The code object that holds an address which the kernel calls, or NULL. It must stay as long as the grid.
  struct decoded_code *(*find_code)(void *context, uint64_t address);
  // The kernel asks for the host's attention (s_sendmsg), having changed a signal with this event number.
  void (*interrupt)(void *context, uint32_t event);
  // Takes what the checks find: at most one of each kind whenever a wave makes an access.
  void (*report)(void *context, const struct kernel_fault *finding);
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
uint64_t grid_ended_count(const struct grid *grid);

// The wave-instructions of the slices that have ended.
uint64_t grid_instruction_count(const struct grid *grid);
