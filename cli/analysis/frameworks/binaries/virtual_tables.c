// A type_info's second word points at the class's name. In a virtual table, the word before the functions
// points at the type_info.
#include "cli/analysis/frameworks/binaries/virtual_tables.h"

#include "cli/analysis/binary/cxx_names.h"

#include <string.h>

enum { WORD = 8 };

struct word {
  uint64_t address, target;
};

// Without relocation, pointers can lie among the plain constants too.
static GArray *read_pointers(struct code *code) {
  const struct binary *binary = code_binary(code);
  struct extent sections[] = {binary_section_extent(binary, ".data.rel.ro"),
                              binary_is_at_fixed_address(binary) ? binary_section_extent(binary, ".rodata")
                                                                 : (struct extent){0}};
  GArray *words = g_array_new(false, false, sizeof(struct word));
  for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
    for (uint64_t at = sections[i].start / WORD * WORD; at + WORD <= sections[i].end; at += WORD) {
      struct word word = {at, relocations_pointer_at(code_relocations(code), at).address};
      if (word.target)
        g_array_append_val(words, word);
    }
  return words;
}

static char *name_if_wanted(const char *mangled, const char *const *parts) {
  for (; mangled && *parts; parts++)
    if (strstr(mangled, *parts))
      return demangled_type(mangled + (*mangled == '*')); // gcc marks a class that is local to its file
  return NULL;
}

static GArray *read_functions(struct code *code, uint64_t at) {
  GArray *functions = g_array_new(false, false, sizeof(uint64_t));
  for (;; at += WORD) {
    struct pointer pointer = relocations_pointer_at(code_relocations(code), at);
    struct extent function = binary_function_at(code_binary(code), pointer.address);
    if (!function.start && (pointer.address || !pointer.symbol)) // nor is it an import
      return functions;
    uint64_t start = function.start == pointer.address ? function.start : 0;
    g_array_append_val(functions, start);
  }
}

void virtual_tables_visit(struct code *code, const char *const *parts, class_visitor *visit, void *context) {
  const struct binary *binary = code_binary(code);
  struct extent constants = binary_section_extent(binary, ".rodata");
  g_autoptr(GArray) words = read_pointers(code);
  g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free); // by type_info
  for (guint i = 0; i < words->len; i++) {
    struct word word = g_array_index(words, struct word, i);
    char *name = extent_holds(constants, word.target)
                     ? name_if_wanted(binary_text_at(binary, word.target), parts)
                     : NULL;
    if (name)
      g_hash_table_insert(names, GSIZE_TO_POINTER(word.address - WORD), name);
  }
  for (guint i = 0; i < words->len; i++) {
    struct word word = g_array_index(words, struct word, i);
    const char *name = g_hash_table_lookup(names, GSIZE_TO_POINTER(word.target));
    g_autoptr(GArray) functions = name ? read_functions(code, word.address + WORD) : NULL;
    if (functions)
      visit(context, name, functions);
  }
}
