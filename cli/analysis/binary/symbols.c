#include "cli/analysis/binary/symbols.h"

#include "cli/analysis/binary/cxx_names.h"
#include "cli/analysis/binary/range_index.h"
#include "cli/analysis/binary/unwind_tables.h"
#include "cli/text.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

struct symbols {
  const struct binary *binary;
  Dwarf *dwarf;
  GArray *unit_index;
  GPtrArray *units;
};

struct unit {
  Dwarf_Die lines; // these two differ with -gsplit-dwarf
  Dwarf_Die tree;
  GArray *scope_index; // made on first use
  GPtrArray *scopes;
};

// A function, or an inlined copy of one.
struct scope {
  Dwarf_Die die;
  struct scope *inlined_into;
  GArray *variables; // of a function, with those inlined into it; made on first use
};

static void index_ranges(GArray *index, Dwarf_Die *die, const void *value) {
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
    range_index_add(index, start, end, value);
}

// dwarf_addrdie needs .debug_aranges, which clang does not write.
static void index_units(struct symbols *symbols) {
  Dwarf_CU *next = NULL;
  uint8_t type = 0;
  Dwarf_Die die, split;
  while (!dwarf_get_units(symbols->dwarf, next, &next, NULL, &type, &die, &split)) {
    struct unit *unit = g_new0(struct unit, 1);
    unit->lines = die;
    unit->tree = type == DW_UT_skeleton && split.addr ? split : die;
    g_ptr_array_add(symbols->units, unit);
    index_ranges(symbols->unit_index, &die, unit);
  }
}

struct symbols *symbols_new(const struct binary *binary) {
  struct symbols *symbols = g_new0(struct symbols, 1);
  symbols->binary = binary;
  symbols->dwarf = dwarf_begin_elf(binary->debug ? binary->debug->elf : binary->elf, DWARF_C_READ, NULL);
  symbols->unit_index = range_index_new();
  symbols->units = g_ptr_array_new();
  if (symbols->dwarf)
    index_units(symbols);
  range_index_finish(symbols->unit_index);
  return symbols;
}

static void index_scopes(struct unit *unit) {
  unit->scope_index = range_index_new();
  unit->scopes = g_ptr_array_new();
  // Entries whose children are still to be visited, each with the scope that those lie in.
  g_autoptr(GArray) parents = g_array_new(false, false, sizeof(struct scope));
  g_array_append_vals(parents, &(struct scope){.die = unit->tree}, 1);
  while (parents->len) {
    struct scope parent = g_array_index(parents, struct scope, parents->len - 1);
    g_array_set_size(parents, parents->len - 1);
    Dwarf_Die die;
    for (int ended = dwarf_child(&parent.die, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
      struct scope child = {die, .inlined_into = parent.inlined_into};
      int tag = dwarf_tag(&die);
      bool has_code = dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges);
      if (has_code && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)) {
        struct scope *scope = g_new(struct scope, 1);
        *scope = (struct scope){die, .inlined_into = tag == DW_TAG_subprogram ? NULL : parent.inlined_into};
        g_ptr_array_add(unit->scopes, scope);
        index_ranges(unit->scope_index, &die, scope);
        child.inlined_into = scope;
      }
      if (dwarf_haschildren(&die) > 0)
        g_array_append_val(parents, child);
    }
  }
  range_index_finish(unit->scope_index);
}

static struct scope *scope_at(struct unit *unit, uint64_t address) {
  if (unit && !unit->scope_index)
    index_scopes(unit);
  return unit ? range_index_find(unit->scope_index, address) : NULL;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

// Resolves "." and ".." by the text alone, as the file may lie on another machine.
static char *tidy_path(const char *absolute) {
  GString *tidy = g_string_new(NULL);
  g_auto(GStrv) parts = g_strsplit(absolute, "/", -1);
  for (char **part = parts; *part; part++)
    if (g_str_equal(*part, ".."))
      g_string_truncate(tidy, tidy->len ? strrchr(tidy->str, '/') - tidy->str : 0);
    else if (**part && !g_str_equal(*part, "."))
      g_string_append_printf(tidy, "/%s", *part);
  return g_string_free(tidy, false);
}

// A path stays relative if the build made it so, with -ffile-prefix-map.
static const char *source_path(struct unit *unit, const char *file) {
  if (!file)
    return NULL;
  const char *folder = text_attribute(&unit->lines, DW_AT_comp_dir);
  g_autofree char *whole =
      folder && !g_path_is_absolute(file) ? g_build_filename(folder, file, NULL) : g_strdup(file);
  return g_path_is_absolute(whole) ? intern_take(tidy_path(whole)) : intern(file);
}

static struct source_position position_of_call(struct unit *unit, Dwarf_Die *inlined) {
  struct source_position position = {.line = (int)number_attribute(inlined, DW_AT_call_line)};
  Dwarf_Files *files = NULL;
  if (!dwarf_getsrcfiles(&unit->tree, &files, NULL))
    position.file =
        source_path(unit, dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL));
  return position;
}

// gcc gives no linkage name to a function that is local to its file; only its symbol has the whole name.
static const char *function_name(struct scope *scope, const char *symbol) {
  const char *name = scope ? text_attribute(&scope->die, DW_AT_linkage_name) : NULL;
  if (!name)
    name = symbol;
  // Nothing here demangles the names that Rust starts with _R.
  if (scope && (!name || g_str_has_prefix(name, "_R")))
    name = text_attribute(&scope->die, DW_AT_name);
  return name ? short_function_name(name) : NULL;
}

static const char *return_type(struct scope *scope) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (!scope || !dwarf_formref_die(dwarf_attr_integrate(&scope->die, DW_AT_type, &attribute), &type) ||
      dwarf_peel_type(&type, &type) < 0 || !dwarf_diename(&type))
    return NULL;
  return intern(dwarf_diename(&type));
}

static void add_position(GArray *positions, struct source_position position, struct scope *scope,
                         const char *symbol) {
  position.function = function_name(scope, symbol);
  position.return_type = return_type(scope);
  position.scope = scope;
  g_array_append_val(positions, position);
}

GArray *symbols_look_up(struct symbols *symbols, uint64_t address) {
  GArray *positions = g_array_new(false, false, sizeof(struct source_position));
  struct source_position position = {0};
  struct unit *unit = range_index_find(symbols->unit_index, address);
  struct scope *scope = scope_at(unit, address);
  if (unit) {
    Dwarf_Line *line = dwarf_getsrc_die(&unit->lines, address);
    if (line && !dwarf_lineno(line, &position.line))
      position.file = source_path(unit, dwarf_linesrc(line, NULL, NULL));
  }
  for (; scope && scope->inlined_into; scope = scope->inlined_into) {
    add_position(positions, position, scope, NULL);
    position = position_of_call(unit, &scope->die);
  }
  add_position(positions, position, scope, binary_symbol_at(symbols->binary, address));
  return positions;
}

// NULL unless the attribute is one operation that holds throughout.
static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Op *operations = NULL;
  size_t count = 0;
  return dwarf_attr(die, name, &attribute) && !dwarf_getlocation(&attribute, &operations, &count) &&
                 count == 1
             ? operations
             : NULL;
}

static void add_variable(GArray *variables, Dwarf_Die *die, int64_t frame_base) {
  const Dwarf_Op *location = only_operation(die, DW_AT_location);
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  Dwarf_Word size = 0;
  if (!location || location->atom != DW_OP_fbreg)
    return;
  if (dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), &type) &&
      dwarf_aggregate_size(&type, &size))
    size = 0;
  g_array_append_vals(variables, &(struct variable){frame_base + (int64_t)location->number, size}, 1);
}

static GArray *list_variables(const struct binary *binary, Dwarf_Die *function, uint64_t address) {
  GArray *variables = g_array_new(false, false, sizeof(struct variable));
  const Dwarf_Op *base = only_operation(function, DW_AT_frame_base);
  struct cfa cfa = binary_cfa_at(binary, address);
  bool is_from_top = base && base->atom == DW_OP_call_frame_cfa;
  if (!is_from_top &&
      !(base && cfa.is_known && base->atom == (cfa.counts_from_rbp ? DW_OP_reg6 : DW_OP_reg7)))
    return variables;
  g_autoptr(GArray) parents = g_array_append_vals(g_array_new(false, false, sizeof(Dwarf_Die)), function, 1);
  for (guint i = 0; i < parents->len; i++) {
    Dwarf_Die die;
    for (int ended = dwarf_child(&g_array_index(parents, Dwarf_Die, i), &die); !ended;
         ended = dwarf_siblingof(&die, &die))
      if (dwarf_tag(&die) == DW_TAG_lexical_block || dwarf_tag(&die) == DW_TAG_inlined_subroutine)
        g_array_append_val(parents, die);
      else
        add_variable(variables, &die, is_from_top ? 0 : -cfa.offset);
  }
  return variables;
}

const GArray *symbols_variables(struct symbols *symbols, uint64_t address) {
  struct scope *scope = scope_at(range_index_find(symbols->unit_index, address), address);
  while (scope && scope->inlined_into)
    scope = scope->inlined_into;
  if (scope && !scope->variables)
    scope->variables = list_variables(symbols->binary, &scope->die, address);
  return scope ? scope->variables : NULL;
}
