#include "cli/analysis/sites/modules.h"

#include "cli/analysis/binary/find_binary.h"
#include "cli/text.h"

static guint hash_module(const void *module) {
  return g_str_hash(((const struct module *)module)->path);
}

static gboolean is_same_build(const void *one, const void *other) {
  const struct module *a = one, *b = other;
  return g_str_equal(a->path, b->path) && g_str_equal(a->build_id, b->build_id) &&
         (*a->build_id || (a->recorded.file_size == b->recorded.file_size &&
                           a->recorded.modified_seconds == b->recorded.modified_seconds));
}

struct module *module_of_entry(const struct entry *entry, const char *sysroot) {
  static GHashTable *modules;
  if (!modules)
    modules = g_hash_table_new(hash_module, is_same_build);
  struct module key = {entry->text[MODULE_PATH], entry->text[MODULE_BUILD_ID], .recorded = *entry->module};
  struct module *module = g_hash_table_lookup(modules, &key);
  if (module)
    return module;
  module = g_new(struct module, 1);
  *module = (struct module){intern(key.path), intern(key.build_id), .recorded = key.recorded,
                            .positions = g_hash_table_new(NULL, NULL)};
  g_hash_table_add(modules, module);
  g_autoptr(GError) error = NULL;
  struct binary *binary = find_binary(module->path, module->build_id, &module->recorded, sysroot, &error);
  if (binary)
    module->program = program_of_code(code_new(binary));
  else
    module->missing = intern(error->message);
  return module;
}

const struct source_position *address_positions(struct address address, size_t *count) {
  static const struct source_position unknown;
  *count = 1;
  if (!address_program(address))
    return &unknown;
  GArray *positions = g_hash_table_lookup(address.module->positions, GSIZE_TO_POINTER(address.offset));
  if (!positions) {
    // The return address may belong to the next line; the byte before it is the call's.
    positions = symbols_look_up(address.module->program->symbols, address.offset - 1);
    g_hash_table_insert(address.module->positions, GSIZE_TO_POINTER(address.offset), positions);
  }
  *count = positions->len;
  return &g_array_index(positions, struct source_position, 0);
}
