#include "shim/loader/modules.h"

#include <pthread.h>
#include <string.h>

#include "shim/base/map.h"
#include "shim/base/memory.h"
#include "shim/base/thread.h"
#include "shim/loader/next.h"
#include "shim/loader/object_list.h"

enum { MAX_RUNTIMES = 8 };

// Only a pass over the loader's list changes anything here. Passes exclude each other, mostly through the
// loader's own lock, and what they publish can be read at any time.
static pthread_mutex_t pass_mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL bool is_in_pass;
static struct map by_identity = {.value_size = sizeof(struct module *)};
static struct map by_segments = {.value_size = sizeof(struct module *)}; // the last one seen at each address
static uint64_t known_adds, known_subs;
static void (*tell_listener)(struct module *module);

static _Atomic uint64_t passes, unloads;
static struct module *_Atomic all_modules, *_Atomic program;
static struct module *_Atomic runtimes[MAX_RUNTIMES];
static _Atomic unsigned runtime_count, closes_under_way;
static THREAD_LOCAL unsigned own_closes;

static void begin_child(void) {
  object_list_begin_child();
  pass_mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  unloads += closes_under_way;
  closes_under_way = own_closes;
}

void modules_initialise(void (*listener)(struct module *module)) {
  tell_listener = listener;
  pthread_atfork(NULL, NULL, begin_child);
}

static struct module *add(const struct module *described) {
  struct module *module = memory_keep(sizeof *module);
  const char *load_name = memory_keep_text(described->load_name, strlen(described->load_name));
  if (!module || !load_name)
    return NULL;
  *module = *described;
  module->load_name = load_name;
  module->is_runtime = module_defines_a_runtime(module);
  module->next = all_modules;
  if (!program)
    program = module; // the loader lists it first
  all_modules = module;
  return module;
}

static struct module *identify(const struct dl_phdr_info *info) {
  struct module described = module_describe(info);
  struct module **known = map_insert(&by_identity, module_identity(&described));
  if (known && !*known)
    *known = add(&described);
  return known ? *known : NULL;
}

static int note_object(struct dl_phdr_info *info, size_t size, void *may_be_replaced) {
  (void)size;
  struct module **known = map_insert(&by_segments, (uintptr_t)info->dlpi_phdr);
  if (!known)
    return 0;
  if (!*known || !(*known)->is_loaded || *(bool *)may_be_replaced)
    *known = identify(info);
  if (*known)
    (*known)->last_pass = passes;
  return 0;
}

// All are marked before the listener hears of any, as a module is listed before those that it needs.
static void publish(void) {
  unsigned count = 0;
  for (struct module *module = all_modules; module; module = module->next) {
    bool is_loaded = module->last_pass == passes;
    if (is_loaded && module->is_runtime && count < MAX_RUNTIMES)
      runtimes[count++] = module;
    module->has_changed = is_loaded != module->is_loaded;
    if (module->has_changed) {
      module->is_loaded = is_loaded;
      unloads += !is_loaded;
    }
  }
  runtime_count = count;
  for (int is_loaded = 0; is_loaded <= 1; is_loaded++)
    for (struct module *module = all_modules; module; module = module->next)
      if (module->has_changed && module->is_loaded == is_loaded)
        tell_listener(module);
}

struct visit {
  module_visitor *visit;
  void *context;
};

// Runs for the first object only, and so does all its work under the loader's lock.
static int make_pass(struct dl_phdr_info *info, size_t size, void *argument) {
  (void)size;
  const struct visit *visit = argument;
  pthread_mutex_lock(&pass_mutex);
  if (info->dlpi_adds != known_adds || info->dlpi_subs != known_subs) {
    bool may_be_replaced = info->dlpi_adds != known_adds && info->dlpi_subs != known_subs;
    known_adds = info->dlpi_adds;
    known_subs = info->dlpi_subs;
    passes++;
    object_list_visit(note_object, &may_be_replaced);
    publish();
  }
  for (struct module *module = all_modules; module && visit->visit; module = module->next)
    if (module->is_loaded)
      visit->visit(module, visit->context);
  pthread_mutex_unlock(&pass_mutex);
  return 1;
}

void modules_visit(module_visitor *visit, void *context) {
  if (is_in_pass) // a visitor or a signal handler asks
    return;
  is_in_pass = true;
  object_list_visit(make_pass, &(struct visit){visit, context});
  is_in_pass = false;
}

void modules_refresh(void) {
  modules_visit(NULL, NULL);
}

bool modules_are_known(void) {
  return passes > 0;
}

struct search {
  const char *symbol;
  void *address;
};

// The oldest module comes last.
static void search_in(struct module *module, void *argument) {
  struct search *search = argument;
  void *address = elf_address(module->object, search->symbol);
  search->address = address ? address : search->address;
}

void *modules_find_export(const char *symbol) {
  struct search search = {.symbol = symbol};
  modules_visit(search_in, &search);
  return search.address;
}

static struct module *loaded_at(uintptr_t address) {
  static THREAD_LOCAL struct module *last_found;
  struct module *module = last_found;
  if (module && module_holds(module, address) && module->is_loaded)
    return module;
  module = all_modules;
  while (module && !(module_holds(module, address) && module->is_loaded))
    module = module->next;
  return last_found = module;
}

struct module *modules_at(uintptr_t address) {
  struct module *module = closes_under_way ? NULL : loaded_at(address);
  if (module)
    return module;
  modules_refresh();
  return loaded_at(address);
}

struct module *modules_first(void) {
  return all_modules;
}

struct module *modules_program(void) {
  return program;
}

unsigned modules_runtime_count(void) {
  return runtime_count;
}

struct module *modules_runtime(unsigned nth) {
  return nth < runtime_count ? runtimes[nth] : NULL;
}

int modules_close(void *handle) {
  own_closes++;
  closes_under_way++;
  int result = next_dlclose(handle);
  if (modules_are_known())
    modules_refresh();
  closes_under_way--;
  own_closes--;
  return result;
}

uint64_t modules_unload_count(void) {
  if (closes_under_way)
    modules_refresh();
  return unloads;
}
