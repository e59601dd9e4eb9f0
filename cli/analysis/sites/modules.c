#include "cli/analysis/sites/modules.h"

#include "cli/analysis/binary/find_binary.h"
#include "cli/intern.h"

struct module_table {
  const char *sysroot;
  GHashTable *notes;
  GHashTable *modules;
};

static guint hash_module(const void *module) {
  return g_str_hash(((const struct module *)module)->path);
}

static gboolean is_same_build(const void *one, const void *other) {
  const struct module *a = one, *b = other;
  return g_str_equal(a->path, b->path) && g_str_equal(a->build_id, b->build_id) &&
         (*a->build_id || (a->recorded.file_size == b->recorded.file_size &&
                           a->recorded.modified_seconds == b->recorded.modified_seconds));
}

static void free_module(void *data) {
  struct module *module = data;
  if (module->binary) {
    g_hash_table_unref(module->positions);
    symbols_free(module->symbols);
    flow_free(module->flow);
    code_free(module->code);
    binary_close(module->binary);
  }
  g_free(module);
}

struct module_table *module_table_new(const char *sysroot, GHashTable *notes) {
  struct module_table *table = g_new(struct module_table, 1);
  *table = (struct module_table){sysroot, notes,
                                 g_hash_table_new_full(hash_module, is_same_build, free_module, NULL)};
  return table;
}

void module_table_free(struct module_table *table) {
  g_hash_table_unref(table->modules);
  g_free(table);
}

static void open_module(struct module_table *table, struct module *module) {
  g_autoptr(GError) error = NULL;
  module->binary = find_binary(module->path, module->build_id, &module->recorded, table->sysroot, &error);
  if (module->binary) {
    module->code = code_new(module->binary);
    module->flow = flow_new(module->code);
    module->symbols = symbols_new(module->binary);
    module->positions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return;
  }
  module->missing = intern(error->message);
  g_autofree char *note = g_strconcat(error->message,
                                      ": its frames have no names, and every result in it counts as used; "
                                      "--sysroot names a folder with the binaries that ran",
                                      NULL);
  text_set_add(table->notes, note);
}

struct module *module_table_find(struct module_table *table, const struct entry *entry) {
  struct module key = {entry->text[MODULE_PATH], entry->text[MODULE_BUILD_ID], .recorded = *entry->module};
  struct module *module = g_hash_table_lookup(table->modules, &key);
  if (!module) {
    module = g_new(struct module, 1);
    *module = (struct module){intern(key.path), intern(key.build_id), .recorded = key.recorded};
    open_module(table, module);
    g_hash_table_add(table->modules, module);
  }
  return module;
}

const struct source_position *address_positions(struct address address, size_t *count) {
  static const struct source_position unknown;
  *count = 1;
  if (!address_is_at_hand(address))
    return &unknown;
  GArray *positions = g_hash_table_lookup(address.module->positions, GSIZE_TO_POINTER(address.offset));
  if (!positions) {
    // The return address may belong to the next line; the byte before it is the call's.
    positions = symbols_look_up(address.module->symbols, address.offset - 1);
    g_hash_table_insert(address.module->positions, GSIZE_TO_POINTER(address.offset), positions);
  }
  *count = positions->len;
  return &g_array_index(positions, struct source_position, 0);
}
