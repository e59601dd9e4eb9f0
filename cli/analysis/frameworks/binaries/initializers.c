#include "cli/analysis/frameworks/binaries/initializers.h"

#include "cli/analysis/frameworks/binaries/sections.h"
#include "cli/analysis/frameworks/patterns.h"

// Without optimisation, an initialiser calls one for each variable, which may call a lambda and a
// constructor.
enum { WORD = 8, CALLS_FOLLOWED = 3 };

struct waiting {
  uint64_t function;
  int calls_left;
  const char *inherited;
};

struct search {
  struct code *code;
  bool is_fixed;
  struct extent constants, variables;
  GHashTable *found;
  GArray *waiting;
  GArray *callees;
  GArray *mentions;
  bool names_source;
};

static void add(struct search *search, struct mention mention) {
  g_array_append_val(search->mentions, mention);
}

static void mention_address(struct search *search, uint64_t address) {
  const struct binary *binary = code_binary(search->code);
  const char *text = extent_holds(search->constants, address) ? text_at(binary, address) : NULL;
  if (text && *text && g_utf8_validate(text, -1, NULL) && !g_ascii_iscntrl(*text)) {
    g_auto(GStrv) is_source =
        match("^(/.*|\\S+)\\.(cc|cpp|cxx|c\\+\\+|C|cu|hip|h|hh|hpp|hxx|cuh|inl|ipp)$", text);
    search->names_source |= is_source != NULL;
    if (!is_source)
      add(search, (struct mention){MENTION_TEXT, .text = text});
  } else if (extent_holds(search->variables, address)) {
    add(search, (struct mention){.kind = MENTION_VARIABLE});
  } else if (address && binary_function_at(binary, address).start == address) {
    add(search, (struct mention){MENTION_FUNCTION, .function = address});
  }
}

// What has been mentioned since the last call were the arguments of __cxa_atexit.
static void forget_destructor(GArray *mentions) {
  while (mentions->len > 0 && g_array_index(mentions, struct mention, mentions->len - 1).kind < MENTION_CALL)
    g_array_set_size(mentions, mentions->len - 1);
}

static void mention_call(struct search *search, const struct instruction *call) {
  struct pointer callee = code_destination(search->code, call);
  bool is_at_exit = g_strcmp0(callee.symbol, "__cxa_atexit") == 0;
  if (is_at_exit)
    forget_destructor(search->mentions);
  add(search, (struct mention){.kind = is_at_exit ? MENTION_END : MENTION_CALL});
  g_array_append_val(search->callees, callee.address);
}

static void read_instruction(struct search *search, const struct instruction *instruction, bool is_leaving) {
  const struct operand *source = &instruction->source, *target = &instruction->target;
  if (instruction->operation == OP_CALL || is_leaving)
    mention_call(search, instruction);
  else if (instruction->operation == OP_MOVE && operand_is_fixed_memory(target))
    add(search, (struct mention){.kind = MENTION_END});
  else if (instruction->operation == OP_ADDRESS
               ? operand_is_fixed_memory(source)
               : instruction->operation == OP_MOVE && source->kind == OPERAND_NUMBER && search->is_fixed)
    mention_address(search, source->number);
  else if (instruction->operation == OP_MOVE && operand_is_fixed_memory(source) && source->size == WORD)
    mention_address(search, relocations_pointer_at(code_relocations(search->code), source->number).address);
}

static void wait_for(struct search *search, struct waiting waiting) {
  if (g_hash_table_add(search->found, GSIZE_TO_POINTER(waiting.function)))
    g_array_append_val(search->waiting, waiting);
}

static void read_function(struct search *search, uint64_t start) {
  g_array_set_size(search->mentions, 0);
  g_array_set_size(search->callees, 0);
  search->names_source = false;
  struct extent body = binary_function_at(code_binary(search->code), start);
  struct instruction at = {.next = start};
  while (body.start == start && at.next < body.end && code_decode(search->code, at.next, &at))
    read_instruction(search, &at, at.operation == OP_JUMP && !extent_holds(body, at.target.number));
  add(search, (struct mention){.kind = MENTION_END});
}

void initializers_visit(struct code *code, initializer_visitor *visit, void *context) {
  const struct binary *binary = code_binary(code);
  g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(struct waiting));
  g_autoptr(GArray) callees = g_array_new(false, false, sizeof(uint64_t));
  g_autoptr(GArray) mentions = g_array_sized_new(false, false, sizeof(struct mention), 1);
  struct search search = {.code = code,
                          .is_fixed = is_at_fixed_address(binary),
                          .constants = section_extent(binary, ".rodata"),
                          .variables = section_extent(binary, ".bss"),
                          .found = found,
                          .waiting = waiting,
                          .callees = callees,
                          .mentions = mentions};
  struct extent list = section_extent(binary, ".init_array");
  for (uint64_t at = list.start; at + WORD <= list.end; at += WORD)
    wait_for(&search, (struct waiting){relocations_pointer_at(code_relocations(code), at).address,
                                       CALLS_FOLLOWED, NULL});

  for (guint next = 0; next < waiting->len; next++) {
    struct waiting turn = g_array_index(waiting, struct waiting, next);
    read_function(&search, turn.function);
    const struct mention *first = &g_array_index(mentions, struct mention, 0);
    const char *text = visit(
        context, &(struct initializer){first, first + mentions->len, search.names_source, turn.inherited});
    for (guint i = 0; i < callees->len && (turn.calls_left > 0 || text); i++)
      wait_for(&search, (struct waiting){g_array_index(callees, uint64_t, i), turn.calls_left - 1, text});
  }
}
