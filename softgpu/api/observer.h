// How the software GPU tells hiperr's library what went wrong in a kernel. The library includes only this.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The observer's name for a HIP call, which the GPU only keeps and hands back. 0 stands for none.
typedef uint64_t softhsa_mark;

enum softhsa_event_kind {
  SOFTHSA_FAULT,         // the kernel stops the device
  SOFTHSA_OUT_OF_BOUNDS, // a bad access that a card lets pass; the kernel goes on
  SOFTHSA_RACE,          // the kernel goes on
  SOFTHSA_NOT_BUILT,     // the kernel needs what this GPU lacks, and stops the device
  SOFTHSA_NO_CODE,       // the process has code for no target that executes; only `text` is set
  SOFTHSA_INTERRUPTED,   // the process has ended a kernel that still ran; nothing else is set
};

enum softhsa_action {
  SOFTHSA_READ,
  SOFTHSA_WRITE, // also an atomic
  SOFTHSA_TRAP,  // abort(), or a failed assert
  SOFTHSA_OTHER, // `text` says what: a wild jump, an illegal instruction, a launch that cannot start
};

// What the address of a read or a write is.
enum softhsa_memory {
  SOFTHSA_NOTHING, // unmapped, and near no allocation
  SOFTHSA_NULL,    // null, or an offset from it
  SOFTHSA_HOST,    // the host's own memory, which was not allocated or registered with HIP
  SOFTHSA_PEER,    // in `allocation`, which is another GPU's, and peer access is not enabled
  SOFTHSA_FREED,   // in `allocation`, which was freed
  SOFTHSA_OUTSIDE, // before or past `allocation`, which is the nearest of the program's
  SOFTHSA_DENIED,  // in `allocation`, whose protection forbids the access
  SOFTHSA_LDS,     // an offset; `allocation` has base 0, and the size that the launch declared
  SOFTHSA_SCRATCH, // the same, for a thread's private memory
};

struct softhsa_allocation {
  uint64_t base, size;
  softhsa_mark allocated, freed;
  int gpu; // counted from 0, or -1 for the host's memory
};

// An ELF file as HIP loaded it. No two of a process have the same id.
struct softhsa_code_object {
  uint64_t id;
  const void *file;
  size_t size;
};

struct softhsa_frame {
  struct softhsa_code_object code;
  uint64_t offset; // an address as that file counts them; in a caller, one inside the call's instruction
};

enum { SOFTHSA_MAX_FRAMES = 16 };

// What one thread did.
struct softhsa_access {
  enum softhsa_action action;
  uint32_t size;
  uint64_t address;
  uint32_t thread[3];
  uint32_t frame_count;                            // 0 if the kernel did not start
  struct softhsa_frame frames[SOFTHSA_MAX_FRAMES]; // the instruction, then the calls that led to it
};

// Its pointers are good only during the callback.
struct softhsa_event {
  enum softhsa_event_kind kind;
  const char *text; // for SOFTHSA_NO_CODE a whole sentence, and otherwise words to follow the kernel's name

  const char *kernel; // mangled
  softhsa_mark launch;
  int gpu;
  uint32_t blocks[3], threads[3]; // the launch's configuration
  uint32_t block[3];

  struct softhsa_access access;
  struct softhsa_access earlier; // the other side of a race
  enum softhsa_memory memory;
  struct softhsa_allocation allocation;

  // The accesses that this event adds. A launch has at most two events for one instruction: one at once, and
  // one for the rest when it ends. The observer adds them up, also over launches.
  uint64_t count;
};

// The GPU holds no lock while it calls these.
struct softhsa_observer {
  // The HIP call under way on this thread, if it launches kernels or a graph. One call may ask many times.
  softhsa_mark (*mark_launch)(void);
  // Called before HIP is told or the process aborts, on any thread, and on several at once. Returns whether
  // the event will be reported; if not, the GPU prints a line.
  bool (*take_event)(const struct softhsa_event *event);
};

// What HSA does not show the GPU: which allocations are the program's, what HIP's own pools hand out, and
// how the process ends. The caller may hold no lock that its callbacks take.
struct softhsa_hints {
  // After the program has allocated or registered memory of any kind, but not in a stream capture. A size of
  // 0 stands for all that HIP asked HSA for.
  void (*allocated)(const void *base, size_t size, softhsa_mark call);
  // Before it frees or unregisters memory. If the call then fails, call this again with no mark.
  void (*freeing)(const void *base, softhsa_mark call);
  // Before a launch, if modules have been loaded since the last. May give SOFTHSA_NO_CODE.
  void (*modules_changed)(void);
  // Before _exit or exec, which run no exit handler. Waits as exit does, and may give SOFTHSA_INTERRUPTED.
  void (*ending)(void);
};

// Call it before HIP starts, with an observer that stays. NULL if SOFTHSA_CHECKS is 0: the GPU then tells as
// little as a card does.
const struct softhsa_hints *softhsa_observe(const struct softhsa_observer *observer);
