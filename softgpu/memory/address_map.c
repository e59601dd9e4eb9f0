#include "address_map.h"

#include "pages.h"
#include "softgpu/base/objects.h"

#include <search.h>
#include <sys/queue.h>

struct node {
  struct range range;
  LIST_ENTRY(node) link;
};

static void *trees[RANGE_KINDS]; // of tsearch, which cannot order ranges that overlap
static LIST_HEAD(, node) pins;   // so these are a list

// A search of a tree visits the ranges on both sides of the address, so it also finds the nearest.
struct search {
  uintptr_t address;
  struct range *nearest;
};

uintptr_t range_distance(const struct range *range, uintptr_t address) {
  uintptr_t first = (uintptr_t)range->base, last = first + range->size - 1;
  return address < first ? first - address : address > last ? address - last : 0;
}

static bool holds(const struct range *range, uintptr_t address) {
  if (range->kind == RANGE_MARKED)
    return !range_distance(range, address);
  return address - page_start(range->base) < bytes_in_pages(range->base, range->size);
}

static int compare_bases(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)((const struct range *)left)->base,
            b = (uintptr_t)((const struct range *)right)->base;
  return (a > b) - (a < b);
}

static int compare_and_keep_nearest(const void *key, const void *element) {
  struct search *search = (struct search *)key;
  struct range *range = (struct range *)element;
  if (!search->nearest ||
      range_distance(range, search->address) < range_distance(search->nearest, search->address))
    search->nearest = range;
  return holds(range, search->address) ? 0 : search->address < (uintptr_t)range->base ? -1 : 1;
}

static struct range *look_up(enum range_kind kind, struct search *search) {
  if (kind != RANGE_PINNED) {
    struct range **found = tfind(search, &trees[kind], compare_and_keep_nearest);
    return found ? *found : NULL;
  }
  for (struct node *pin = LIST_FIRST(&pins); pin; pin = LIST_NEXT(pin, link))
    compare_and_keep_nearest(search, &pin->range);
  return search->nearest && holds(search->nearest, search->address) ? search->nearest : NULL;
}

struct range *address_map_find(enum range_kind kind, uintptr_t address) {
  return look_up(kind, &(struct search){.address = address});
}

// A range that overlaps is nearer to the middle than any that does not.
struct range *address_map_find_overlap(enum range_kind kind, const void *base, size_t size) {
  struct search search = {.address = (uintptr_t)base + size / 2};
  look_up(kind, &search);
  struct range *range = search.nearest;
  return range && range->base < (char *)base + size && (char *)base < range->base + range->size ? range
                                                                                                : NULL;
}

struct range *address_map_find_mapped(uintptr_t address) {
  struct range *range = NULL;
  for (enum range_kind kind = 0; kind < RANGE_MARKED && !range; kind++)
    range = address_map_find(kind, address);
  return range;
}

struct range *address_map_nearest(enum range_kind kind, uintptr_t address) {
  struct search search = {.address = address};
  look_up(kind, &search);
  return search.nearest;
}

void address_map_add(struct range range) {
  struct node *node = NEW(struct node, .range = range);
  if (range.kind == RANGE_PINNED)
    LIST_INSERT_HEAD(&pins, node, link);
  else
    allocated(tsearch(node, &trees[range.kind], compare_bases));
}

static struct node *take_pin(const void *base) {
  struct node *pin = LIST_FIRST(&pins);
  while (pin && pin->range.base != base)
    pin = LIST_NEXT(pin, link);
  if (pin)
    LIST_REMOVE(pin, link);
  return pin;
}

static struct node *take_from_tree(void **tree, const void *base) {
  struct node **found = tfind(&(struct range){.base = (char *)base}, tree, compare_bases);
  struct node *node = found ? *found : NULL;
  if (node)
    tdelete(node, tree, compare_bases);
  return node;
}

bool address_map_remove(enum range_kind kind, const void *base) {
  struct node *node = kind == RANGE_PINNED ? take_pin(base) : take_from_tree(&trees[kind], base);
  bool was_there = node;
  free(node);
  return was_there;
}
