#include "cli/analysis/judge/kernel_wording.h"

#include "cli/analysis/judge/wording.h"
#include "cli/text.h"

#include <inttypes.h>

// In a finding about one element too many, a rounded size would hide the point.
static const char *exact_size(uint64_t bytes) {
  if (bytes >= 1 << 20 || (bytes && bytes % 1024 == 0))
    return bytes_text(bytes);
  return intern_printf("%" PRIu64 " byte%s", bytes, plural(bytes));
}

// "4 bytes past the end of"
static const char *relation_to_allocation(const struct record_kernel_event *record) {
  uint64_t address = record->access.address, base = record->allocation_base,
           end = base + record->allocation_size;
  if (address < base)
    return intern_printf("%s before the start of", exact_size(base - address));
  if (address <= end)
    return address == end ? "just past the end of" : "across the end of";
  return intern_printf("%s past the end of", exact_size(address - end));
}

// For a bad address: the word for JSON, where the access went, and what to change.
struct bad_address {
  const char *word, *target, *fix;
  const struct site *to_change; // NULL for the kernel's line
};

static struct bad_address describe_address(const struct incident *incident,
                                           const struct kernel_event *event) {
  const char *line = handler_text(incident->subject), *launch = users_place(incident->origin);
  const struct record_kernel_event *record = event->record;
  const char *preposition = record->action == ACTION_READ ? "from" : "to";
  const char *size = exact_size(record->allocation_size), *relation = relation_to_allocation(record);
  const char *check_index = intern_printf("check the index at %s", line);
  switch (record->address_kind) {
  case ADDRESS_NULL:
    return (struct bad_address){"null", "through a null pointer",
                                intern_printf("see why a pointer that the kernel gets at %s is null", launch),
                                incident->origin};
  case ADDRESS_HOST:
    return (struct bad_address){
        "host", intern_printf("%s the host's own memory", preposition),
        intern_printf("give the kernel at %s memory from hipMalloc, hipHostMalloc or hipHostRegister",
                      launch),
        incident->origin};
  case ADDRESS_PEER:
    return (struct bad_address){
        "peer",
        intern_printf("%s memory of GPU %d, and GPU %d has not enabled peer access", preposition,
                      record->allocation_gpu, record->gpu),
        intern_printf("call hipDeviceEnablePeerAccess before %s, or launch on the GPU that has the memory",
                      launch),
        incident->origin};
  case ADDRESS_FREED:
    return (struct bad_address){"freed", intern_printf("%s memory that was freed", preposition),
                                intern_printf("keep the memory%s%s until the kernel has ended",
                                              event->free ? " that is freed at " : "",
                                              event->free ? users_place(event->free) : ""),
                                event->free};
  case ADDRESS_OUTSIDE:
    return (struct bad_address){"outside", intern_printf("%s an allocation of %s", relation, size),
                                event->allocation ? intern_printf("%s, and the size at %s", check_index,
                                                                  users_place(event->allocation))
                                                  : check_index,
                                NULL};
  case ADDRESS_DENIED:
    return (struct bad_address){
        "denied", intern_printf("%s memory whose protection forbids that", preposition),
        intern_printf("grant that access before %s, as with hipMemSetAccess", launch), incident->origin};
  case ADDRESS_LDS:
    return (struct bad_address){
        "lds", intern_printf("%s its %s of shared memory", relation, size),
        intern_printf("%s, and the size of the shared memory at %s", check_index, launch), NULL};
  case ADDRESS_SCRATCH:
    return (struct bad_address){"scratch",
                                intern_printf("%s its thread's %s of private memory", relation, size),
                                intern_printf("%s, and how deep the kernel's calls go", check_index), NULL};
  default:
    return (struct bad_address){
        "unmapped",
        intern_printf("%s 0x%" PRIx64 ", which is near no allocation", preposition, record->access.address),
        intern_printf("check the pointer and the index at %s", line), NULL};
  }
}

static void describe_action(struct incident *incident, const struct kernel_event *event) {
  const struct record_kernel_event *record = event->record;
  const char *line = handler_text(incident->subject), *launch = users_place(incident->origin), *what = NULL;
  if (record->kind == KERNEL_RACE) {
    what = "has two waves that touch the same shared memory, and nothing orders them";
    const char *other = handler_text(incident->counterpart);
    incident->fix = other == line ? intern_printf("put __syncthreads() between these accesses at %s", line)
                                  : intern_printf("put __syncthreads() between %s and %s", other, line);
  } else if (record->action == ACTION_TRAP) {
    incident->condition = "trap";
    what = "failed an assert, or aborted";
    incident->fix = intern_printf("see why the kernel stops at %s", line);
  } else if (record->action == ACTION_OTHER) {
    incident->condition = "other";
    what = event->text;
    incident->fix = intern_printf("check the kernel at %s, and its launch at %s", line, launch);
  } else {
    struct bad_address address = describe_address(incident, event);
    incident->condition = address.word;
    incident->fix = address.fix;
    incident->to_change = address.to_change ? users_frame(address.to_change) : NULL;
    what = intern_printf("%s %s%s %s", record->action == ACTION_READ ? "read" : "wrote",
                         exact_size(record->access.size), g_ascii_isdigit(*address.target) ? "," : "",
                         address.target);
  }
  incident->meaning = intern_printf("the kernel %s %s", event->kernel, what);
}

// Its user can change neither the lines of an installed library nor how it is built.
static void adapt_fix(struct incident *incident, const struct kernel_event *event) {
  const struct site *launch = event->launch;
  bool has_line = event->access->handler->line;
  if (launch && !event->access->user_frame && launch->frames->owner == FRAME_OF_INSTALLED_LIBRARY &&
      launch->user_frame) {
    const char *call = frame_text(launch->user_frame), *library = home_of(launch->frames);
    incident->to_change = launch->user_frame;
    incident->fix =
        event->record->kind == KERNEL_RACE
            ? intern_printf("your call at %s runs this kernel of the installed library %s, whose "
                            "maintainers should hear of it",
                            call, library)
            : intern_printf("check the pointers and sizes of your call at %s; if they are right, the "
                            "mistake is in the installed library %s",
                            call, library);
  } else if (!has_line && event->access->frames->offset) {
    incident->fix = intern_printf("%s; to get the line, build the kernel with -g", incident->fix);
  }
}

static const char *triple(const uint32_t index[3]) {
  return intern_printf("(%" PRIu32 ", %" PRIu32 ", %" PRIu32 ")", index[0], index[1], index[2]);
}

static void label_access(struct incident *incident, const struct kernel_event *event, bool is_earlier) {
  const struct record_kernel_event *record = event->record;
  const struct site *site = is_earlier ? event->earlier : event->access;
  uint32_t action = is_earlier ? record->earlier_action : record->action;
  const char *verb = action == ACTION_READ ? "read" : action == ACTION_WRITE ? "written" : "stopped";
  const char *thread = triple(is_earlier ? record->earlier.thread : record->access.thread);
  bool gives_offset = !site->handler->line && site->frames->offset;
  incident_add_label(
      incident,
      (struct label){"access",
                     intern_printf("%s by thread %s of block %s", verb, thread, triple(record->block)), site,
                     .remark = gives_offset ? intern_printf("at offset 0x%" PRIx64 " of its code object",
                                                            site->frames->offset)
                                            : NULL});
}

void describe_kernel_event(struct incident *incident, const struct kernel_event *event) {
  const struct record_kernel_event *record = event->record;
  describe_action(incident, event);
  adapt_fix(incident, event);

  bool earlier_comes_first = event->earlier && incident->counterpart == event->earlier;
  if (record->stack)
    label_access(incident, event, earlier_comes_first);
  if (event->earlier)
    label_access(incident, event, !earlier_comes_first);
  if (event->launch)
    incident_add_label(incident, (struct label){"origin",
                                                launch_action("launched by", event->launch, event->kernel,
                                                              &record->shape, 0),
                                                .site = event->launch});
  if (event->allocation)
    incident_add_label(incident, (struct label){"allocation",
                                                intern_printf("allocated by %s(%s)", event->allocation->call,
                                                              exact_size(record->allocation_size)),
                                                .site = event->allocation});
  incident_add_label(incident, call_label("free", "freed by", event->free));
}
