// Freed ranges are kept for reuse, never unmapped. Linux merges neighbouring mappings, and each hole would
// split one: some 65,000 holes exhaust vm.max_map_count.
#include "pages.h"

#include "softgpu/base/agents.h"
#include "softgpu/base/objects.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <unistd.h>

// Below this, giving the contents back to Linux costs more than it saves.
enum { RELEASED_FROM_BYTES = 64 << 10 };

// A GPU aligns large allocations to this, and a kernel's malloc relies on it.
enum { LARGE_PAGE_BYTES = 2 << 20 };

// Large pages make the first write several times cheaper. HIP's own buffers, which it barely touches, are
// smaller.
enum { LARGE_PAGES_FROM_BYTES = 16 << 20 };

// Each agent has a zone of addresses, far from the others and from the host's own memory, so that a wild
// index reaches neither. They start above 2 GiB in their lower half, which a truncated pointer keeps.
#define FIRST_ZONE UINT64_C(0x200080000000)
#define ZONE_BYTES (UINT64_C(1) << 42)

// Freed pages stay out of use until this many later ones, or this many bytes of them, have been freed.
enum { QUARANTINE_LENGTH = 1024 };
#define QUARANTINE_BYTES (UINT64_C(16) << 30)

struct spare {
  STAILQ_ENTRY(spare) link;
  void *pages;
  hsa_agent_t agent;
  int size_class;
};

static STAILQ_HEAD(, spare) quarantine = STAILQ_HEAD_INITIALIZER(quarantine);
static size_t quarantine_length, quarantine_bytes;
static struct spare *spares[AGENT_LIMIT][64]; // a stack for each power of two

// To find out without a SIGSEGV, this asks Linux for a futex operation that reads the word, or that ORs 0
// into it.
bool host_allows(uint64_t address, bool to_write) {
  const int unused = 0, operation = (to_write ? FUTEX_WAKE_OP : FUTEX_CMP_REQUEUE) | FUTEX_PRIVATE_FLAG;
  const uint64_t word = address & ~3ULL;
  return syscall(SYS_futex, to_write ? (uintptr_t)&unused : word, operation, 0, 0L,
                 to_write ? word : (uintptr_t)&unused, FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 ||
         errno != EFAULT;
}

void *pages_next_address(hsa_agent_t agent, size_t size) {
  static uint64_t used[AGENT_LIMIT];
  uint64_t offset = used[agent.handle] % ZONE_BYTES;
  used[agent.handle] += whole_pages(size);
  return (void *)(FIRST_ZONE + agent.handle * ZONE_BYTES + offset);
}

bool pages_are_in_a_zone(uint64_t address) {
  return address - FIRST_ZONE < AGENT_LIMIT * ZONE_BYTES;
}

static int size_class(size_t size) {
  return 64 - __builtin_clzl(whole_pages(size) - 1);
}

// The page that follows is never handed out, so a kernel that overruns faults before it reaches a neighbour.
static void *map_pages(hsa_agent_t agent, size_t size) {
  size_t alignment = size < LARGE_PAGE_BYTES ? PAGE_BYTES : LARGE_PAGE_BYTES;
  char *start = mmap(pages_next_address(agent, size + alignment), size + alignment, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  if (size >= LARGE_PAGES_FROM_BYTES)
    madvise(start, size + alignment, MADV_HUGEPAGE);
  return start + -(uintptr_t)start % alignment;
}

static void release_oldest(void) {
  struct spare *spare = STAILQ_FIRST(&quarantine), **stack = &spares[spare->agent.handle][spare->size_class];
  STAILQ_REMOVE_HEAD(&quarantine, link);
  quarantine_length--;
  quarantine_bytes -= (size_t)1 << spare->size_class;
  STAILQ_NEXT(spare, link) = *stack;
  *stack = spare;
}

void *pages_take(hsa_agent_t agent, size_t size) {
  struct spare **stack = &spares[agent.handle][size_class(size)];
  void *pages = *stack ? NULL : map_pages(agent, (size_t)1 << size_class(size));
  while (!pages && !*stack && quarantine_length) // the host has no addresses left
    release_oldest();
  struct spare *spare = *stack;
  if (spare) {
    pages = spare->pages;
    *stack = STAILQ_NEXT(spare, link);
    free(spare);
  }
  return pages;
}

void pages_return(hsa_agent_t agent, void *pages, size_t size) {
  if (size >= RELEASED_FROM_BYTES)
    madvise(pages, size, MADV_DONTNEED);
  while (quarantine_length >= QUARANTINE_LENGTH || quarantine_bytes >= QUARANTINE_BYTES)
    release_oldest();
  struct spare *spare = NEW(struct spare, .pages = pages, .agent = agent, .size_class = size_class(size));
  STAILQ_INSERT_TAIL(&quarantine, spare, link);
  quarantine_length++;
  quarantine_bytes += (size_t)1 << spare->size_class;
}
