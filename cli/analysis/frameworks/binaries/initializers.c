#include "cli/analysis/frameworks/binaries/initializers.h"

#include <string.h>

// Without optimisation, an initialiser calls one for each variable, which may call a lambda and a
// constructor.
enum { WORD = 8, CALLS_FOLLOWED = 3 };

struct queued_function {
  uint64_t function;
  int calls_left;
  const char *inherited;
};

struct scan {
  struct code *code;
  bool is_fixed;
  struct extent constants, variables;
  GHashTable *found;
  GArray *queue;
  GArray *callees;
  GArray *mentions;
  bool names_source;
};

static void add(struct scan *scan, struct mention mention) {
  g_array_append_val(scan->mentions, mention);
}

static bool is_source_file(const char *text) {
  static const char *const suffixes[] = {"cc", "cpp", "cxx", "c++", "C",   "cu",  "hip", "h",
                                         "hh", "hpp", "hxx", "cuh", "inl", "ipp", NULL};
  const char *dot = strrchr(text, '.');
  return dot && dot > text && g_strv_contains(suffixes, dot + 1) && (*text == '/' || !strchr(text, ' '));
}

static void mention_address(struct scan *scan, uint64_t address) {
  const struct binary *binary = code_binary(scan->code);
  const char *text = extent_holds(scan->constants, address) ? binary_text_at(binary, address) : NULL;
  if (text && *text && g_utf8_validate(text, -1, NULL) && !g_ascii_iscntrl(*text)) {
    if (is_source_file(text))
      scan->names_source = true;
    else
      add(scan, (struct mention){MENTION_TEXT, .text = text});
  } else if (extent_holds(scan->variables, address)) {
    add(scan, (struct mention){.kind = MENTION_VARIABLE});
  } else if (address && binary_function_at(binary, address).start == address) {
    add(scan, (struct mention){MENTION_FUNCTION, .function = address});
  }
}

// What has been mentioned since the last call were the arguments of __cxa_atexit.
static void forget_destructor(GArray *mentions) {
  while (mentions->len > 0 && g_array_index(mentions, struct mention, mentions->len - 1).kind < MENTION_CALL)
    g_array_set_size(mentions, mentions->len - 1);
}

static void mention_call(struct scan *scan, const struct instruction *call) {
  struct pointer callee = code_destination(scan->code, call);
  bool is_at_exit = g_strcmp0(callee.symbol, "__cxa_atexit") == 0;
  if (is_at_exit)
    forget_destructor(scan->mentions);
  add(scan, (struct mention){.kind = is_at_exit ? MENTION_END : MENTION_CALL});
  g_array_append_val(scan->callees, callee.address);
}

static void read_instruction(struct scan *scan, const struct instruction *instruction, bool is_leaving) {
  const struct operand *source = &instruction->source, *target = &instruction->target;
  if (instruction->operation == OP_CALL || is_leaving)
    mention_call(scan, instruction);
  else if (instruction->operation == OP_MOVE && operand_is_fixed_memory(target))
    add(scan, (struct mention){.kind = MENTION_END});
  else if (instruction->operation == OP_ADDRESS
               ? operand_is_fixed_memory(source)
               : instruction->operation == OP_MOVE && source->kind == OPERAND_NUMBER && scan->is_fixed)
    mention_address(scan, source->number);
  else if (instruction->operation == OP_MOVE && operand_is_fixed_memory(source) && source->size == WORD)
    mention_address(scan, relocations_pointer_at(code_relocations(scan->code), source->number).address);
}

static void enqueue(struct scan *scan, struct queued_function next) {
  if (g_hash_table_add(scan->found, GSIZE_TO_POINTER(next.function)))
    g_array_append_val(scan->queue, next);
}

static void read_function(struct scan *scan, uint64_t start) {
  g_array_set_size(scan->mentions, 0);
  g_array_set_size(scan->callees, 0);
  scan->names_source = false;
  struct extent body = binary_function_at(code_binary(scan->code), start);
  struct instruction at = {.next = start};
  while (body.start == start && at.next < body.end && code_decode(scan->code, at.next, &at))
    read_instruction(scan, &at, at.operation == OP_JUMP && !extent_holds(body, at.target.number));
  add(scan, (struct mention){.kind = MENTION_END});
}

void initializers_visit(struct code *code, initializer_visitor *visit, void *context) {
  const struct binary *binary = code_binary(code);
  g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) queue = g_array_new(false, false, sizeof(struct queued_function));
  g_autoptr(GArray) callees = g_array_new(false, false, sizeof(uint64_t));
  g_autoptr(GArray) mentions = g_array_sized_new(false, false, sizeof(struct mention), 1);
  struct scan scan = {.code = code,
                      .is_fixed = binary_is_at_fixed_address(binary),
                      .constants = binary_section_extent(binary, ".rodata"),
                      .variables = binary_section_extent(binary, ".bss"),
                      .found = found,
                      .queue = queue,
                      .callees = callees,
                      .mentions = mentions};
  struct extent list = binary_section_extent(binary, ".init_array");
  for (uint64_t at = list.start; at + WORD <= list.end; at += WORD)
    enqueue(&scan, (struct queued_function){relocations_pointer_at(code_relocations(code), at).address,
                                            CALLS_FOLLOWED, NULL});

  for (guint next = 0; next < queue->len; next++) {
    struct queued_function turn = g_array_index(queue, struct queued_function, next);
    read_function(&scan, turn.function);
    const struct mention *first = &g_array_index(mentions, struct mention, 0);
    const char *text = visit(
        context, &(struct initializer){first, first + mentions->len, scan.names_source, turn.inherited});
    for (guint i = 0; i < callees->len && (turn.calls_left > 0 || text); i++)
      enqueue(&scan,
              (struct queued_function){g_array_index(callees, uint64_t, i), turn.calls_left - 1, text});
  }
}
