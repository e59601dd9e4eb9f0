#include "events.h"

#include "softgpu/base/agents.h"
#include "softgpu/base/monitor.h"
#include "softgpu/base/objects.h"
#include "softgpu/base/observer.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>

// A launch that errs at more places than this has the rest left out.
enum { MAX_PLACES = 4096 };

struct place {
  struct kernel_fault finding; // the first one there
  struct softhsa_event event;
  uint64_t untold;
  bool is_told;
  struct place *older;
};

static void add_frame(struct softhsa_access *access, uint64_t address) {
  const struct executable *executable = executable_at(address);
  if (executable && access->frame_count < SOFTHSA_MAX_FRAMES)
    access->frames[access->frame_count++] =
        (struct softhsa_frame){executable->file, address - (uintptr_t)executable->image.base};
}

static bool is_in_aperture(uint64_t address) {
  return address >> 32 == SHARED_APERTURE_HIGH || address >> 32 == PRIVATE_APERTURE_HIGH;
}

static struct softhsa_access describe_access(const struct kernel_access *from) {
  struct softhsa_access access = {
      .action = from->is_write ? SOFTHSA_WRITE : SOFTHSA_READ,
      .size = from->size,
      .address = is_in_aperture(from->address) ? (uint32_t)from->address : from->address,
      .thread = {from->thread[0], from->thread[1], from->thread[2]},
  };
  add_frame(&access, from->pc);
  for (uint32_t i = 0; i < from->caller_count; i++)
    add_frame(&access, from->callers[i] - 1);
  return access;
}

static struct softhsa_event describe(const struct dispatch *dispatch, const struct kernel_fault *fault) {
  struct softhsa_event event = {
      .kind = fault->kind == KERNEL_FAULT_BOUNDS      ? SOFTHSA_OUT_OF_BOUNDS
              : fault->kind == KERNEL_FAULT_RACE      ? SOFTHSA_RACE
              : fault->kind == KERNEL_FAULT_NOT_BUILT ? SOFTHSA_NOT_BUILT
                                                      : SOFTHSA_FAULT,
      .text = fault->text,
      .launch = dispatch->mark,
      .gpu = gpu_number(dispatch->accessor.gpu),
      .access = describe_access(&fault->access),
      .earlier = describe_access(&fault->earlier),
      .count = 1,
  };
  if (!event.access.size)
    event.access.address = fault->address;
  memcpy(event.blocks, dispatch->blocks, sizeof event.blocks);
  memcpy(event.threads, dispatch->threads, sizeof event.threads);
  memcpy(event.block, fault->workgroup, sizeof event.block);

  bool leaves_its_aperture = event.access.address + event.access.size > fault->limit;
  if (is_in_aperture(fault->access.address) && (leaves_its_aperture || event.kind == SOFTHSA_RACE)) {
    event.memory = fault->access.address >> 32 == SHARED_APERTURE_HIGH ? SOFTHSA_LDS : SOFTHSA_SCRATCH;
    event.allocation = (struct softhsa_allocation){.size = fault->limit, .gpu = event.gpu};
  } else if (fault->kind == KERNEL_FAULT_MEMORY || fault->kind == KERNEL_FAULT_BOUNDS) {
    event.memory =
        access_classify(&dispatch->accessor, fault->address, fault->access.is_write, &event.allocation);
  } else {
    event.access.action = fault->kind == KERNEL_FAULT_TRAP ? SOFTHSA_TRAP : SOFTHSA_OTHER;
  }
  return event;
}

static void print_address(FILE *line, const struct softhsa_event *event) {
  const struct softhsa_allocation *allocation = &event->allocation;
  uint64_t address = event->access.address, end = allocation->base + allocation->size;
  switch (event->memory) {
  case SOFTHSA_NOTHING: return;
  case SOFTHSA_NULL: fputs("; that is a null pointer", line); return;
  case SOFTHSA_HOST: fputs("; that is the host's own memory, which HIP does not know", line); return;
  case SOFTHSA_LDS:
  case SOFTHSA_SCRATCH:
    if (event->kind != SOFTHSA_FAULT)
      fprintf(line, " of its %" PRIu64 " bytes of %s", allocation->size,
              event->memory == SOFTHSA_LDS ? "LDS" : "scratch memory");
    return;
  case SOFTHSA_PEER: fputs("; peer access is not enabled for", line); break;
  case SOFTHSA_FREED: fputs("; that is in a freed allocation,", line); break;
  case SOFTHSA_DENIED: fputs("; that is not allowed in", line); break;
  case SOFTHSA_OUTSIDE:
    fprintf(line, "; that is %" PRIu64 " bytes %s the nearest allocation,",
            address < allocation->base ? allocation->base - address
            : address > end            ? address - end
                                       : 0,
            address < allocation->base ? "before" : "past the end of");
  }
  fprintf(line, " %" PRIu64 " bytes of %s memory at %#" PRIx64, allocation->size,
          allocation->gpu < 0 ? "host" : "device", allocation->base);
}

static const char *verb(const struct softhsa_access *access) {
  return access->action == SOFTHSA_WRITE ? "wrote" : "read";
}

static void print_event(const struct softhsa_event *event, const struct kernel *kernel) {
  static const char *const kinds[] = {[SOFTHSA_FAULT] = "GPU fault",
                                      [SOFTHSA_OUT_OF_BOUNDS] = "out of bounds",
                                      [SOFTHSA_RACE] = "race",
                                      [SOFTHSA_NOT_BUILT] = "not built"};
  char *text, *name = kernel_readable_name(kernel);
  size_t size;
  FILE *line = allocated(open_memstream(&text, &size));
  fprintf(line, "%s: kernel %s", kinds[event->kind], name);
  if (event->access.frame_count)
    fprintf(line, ", at %#" PRIx64 " of its code object, in block (%u, %u, %u),",
            event->access.frames[0].offset, event->block[0], event->block[1], event->block[2]);
  if (*event->text)
    fprintf(line, " %s", event->text);
  else
    fprintf(line, " %s %u bytes at %#" PRIx64, verb(&event->access), event->access.size,
            event->access.address);
  print_address(line, event);
  if (event->kind == SOFTHSA_RACE)
    fprintf(line, ", which another wave %s at %#" PRIx64, verb(&event->earlier),
            event->earlier.frames[0].offset);
  fclose(line);
  print_line("%s", text);
  free(text);
  free(name);
}

static int compare_accesses(const void *left, const void *right) {
  const struct kernel_access *a = left, *b = right;
  if (a->pc != b->pc || a->caller_count != b->caller_count)
    return a->pc != b->pc ? (a->pc < b->pc ? -1 : 1) : (int)(a->caller_count - b->caller_count);
  return memcmp(a->callers, b->callers, a->caller_count * sizeof *a->callers);
}

// A check prints one line for each instruction and its callers, however often the kernel is launched.
static bool is_first_line_for(const struct kernel_access *access) {
  static void *printed;
  monitor_lock();
  bool is_first = !tfind(access, &printed, compare_accesses);
  if (is_first)
    allocated(tsearch(duplicate(access, sizeof *access), &printed, compare_accesses));
  monitor_unlock();
  return is_first;
}

// A fault is always printed, as the process may abort with no other word of why.
static void tell(struct softhsa_event event, const struct kernel *kernel,
                 const struct kernel_access *access) {
  monitor_unlock();
  char *name = allocated(strndup(kernel->name, kernel_name_length(kernel)));
  event.kernel = name;
  bool is_taken = observer_takes(&event),
       stops = event.kind == SOFTHSA_FAULT || event.kind == SOFTHSA_NOT_BUILT;
  if (stops || (!is_taken && is_first_line_for(access)))
    print_event(&event, kernel);
  free(name);
  monitor_lock();
}

void events_tell_fault(const struct dispatch *dispatch, const struct kernel_fault *fault) {
  tell(describe(dispatch, fault), dispatch->kernel, &fault->access);
}

static int compare_findings(const void *left, const void *right) {
  const struct kernel_fault *a = left, *b = right;
  int order = a->kind != b->kind ? (int)(a->kind - b->kind) : compare_accesses(&a->access, &b->access);
  return order || a->kind != KERNEL_FAULT_RACE ? order : compare_accesses(&a->earlier, &b->earlier);
}

void events_count(struct dispatch *dispatch, const struct kernel_fault *finding) {
  struct place **found = tfind(finding, &dispatch->place_tree, compare_findings);
  if (found) {
    (*found)->untold += finding->count;
  } else if (dispatch->place_count < MAX_PLACES) {
    struct place *place =
        NEW(struct place, .finding = *finding, .untold = finding->count, .older = dispatch->places);
    place->event = describe(dispatch, &place->finding);
    allocated(tsearch(place, &dispatch->place_tree, compare_findings));
    dispatch->places = place;
    dispatch->place_count++;
  }
}

static void tell_place(const struct dispatch *dispatch, struct place *place) {
  place->event.count = place->untold;
  place->untold = 0;
  place->is_told = true;
  tell(place->event, dispatch->kernel, &place->finding.access);
}

void events_tell_new(struct dispatch *dispatch) {
  for (struct place *place = dispatch->places; place && !place->is_told; place = place->older)
    tell_place(dispatch, place);
}

void events_tell_rest(struct dispatch *dispatch) {
  for (struct place *place = dispatch->places; place; place = place->older)
    if (place->untold)
      tell_place(dispatch, place);
}

void events_forget(struct dispatch *dispatch) {
  tdestroy(dispatch->place_tree, free);
}
