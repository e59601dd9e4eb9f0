// Freed ranges are kept for reuse, never unmapped. The kernel merges neighbouring mappings, and each hole
// would split one: some 65,000 holes exhaust vm.max_map_count.
#include "pages.h"

#include "softgpu/base/objects.h"

#include <sys/mman.h>
#include <sys/queue.h>

// Below this, giving the contents back to the kernel costs more than it saves.
enum { RELEASED_FROM_BYTES = 64 << 10 };

// A GPU aligns large allocations to this, and a kernel's malloc relies on it.
enum { LARGE_PAGE_BYTES = 2 << 20 };

// Large pages make the first write several times cheaper. HIP's own buffers, which it barely touches, are
// smaller.
enum { LARGE_PAGES_FROM_BYTES = 16 << 20 };

struct spare {
  SLIST_ENTRY(spare) link;
  void *pages;
};

// A list for each power of two.
static SLIST_HEAD(, spare) spares[64];

static int size_class(size_t size) {
  return 64 - __builtin_clzl(whole_pages(size) - 1);
}

// The page that follows is never handed out, so a kernel that overruns faults before it reaches a neighbour.
static void *map_pages(size_t size) {
  size_t alignment = size < LARGE_PAGE_BYTES ? PAGE_BYTES : LARGE_PAGE_BYTES;
  char *start = mmap(NULL, size + alignment, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  if (size >= LARGE_PAGES_FROM_BYTES)
    madvise(start, size + alignment, MADV_HUGEPAGE);
  return start + -(uintptr_t)start % alignment;
}

void *pages_take(size_t size) {
  int class = size_class(size);
  struct spare *spare = SLIST_FIRST(&spares[class]);
  if (spare) {
    void *pages = spare->pages;
    SLIST_REMOVE_HEAD(&spares[class], link);
    free(spare);
    return pages;
  }
  return map_pages((size_t)1 << class);
}

void pages_return(void *pages, size_t size) {
  if (size >= RELEASED_FROM_BYTES)
    madvise(pages, size, MADV_DONTNEED);
  struct spare *spare = NEW(struct spare, .pages = pages);
  SLIST_INSERT_HEAD(&spares[size_class(size)], spare, link);
}
