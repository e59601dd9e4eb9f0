#include "cli/analysis/frameworks/binaries/test_functions.h"

struct test_functions *test_functions_new(struct code *code) {
  struct test_functions *functions = g_new(struct test_functions, 1);
  *functions = (struct test_functions){.code = code, .owners = g_hash_table_new(NULL, NULL)};
  return functions;
}

static void keep_what_is_common(struct owner *known, struct owner other) {
  known->type = known->type == other.type ? other.type : NULL;
  known->group = known->group == other.group ? other.group : NULL;
  known->role = known->role == other.role ? other.role : 0;
  known->is_shared |= known->test != other.test;
  known->test = known->test == other.test ? other.test : known->group;
}

void test_functions_add(struct test_functions *functions, uint64_t start, struct owner owner) {
  struct owner *known = g_hash_table_lookup(functions->owners, GSIZE_TO_POINTER(start));
  if (!known) {
    known = g_new(struct owner, 1);
    *known = owner;
    g_hash_table_insert(functions->owners, GSIZE_TO_POINTER(start), known);
  }
  keep_what_is_common(known, owner);
}

static void *find_function(GHashTable *table, const struct code *code, uint64_t address) {
  uint64_t start = binary_function_at(code_binary(code), address).start;
  return start ? g_hash_table_lookup(table, GSIZE_TO_POINTER(start)) : NULL;
}

struct owner test_functions_owner(const struct test_functions *functions, uint64_t address) {
  const struct owner *owner = find_function(functions->owners, functions->code, address);
  return owner ? *owner : (struct owner){0};
}

static void add_jumps(void *start, void *owner, void *context) {
  struct test_functions *functions = context;
  const struct binary *binary = code_binary(functions->code);
  struct extent body = binary_function_at(binary, GPOINTER_TO_SIZE(start));
  struct instruction jump = {.next = body.start};
  while (jump.next < body.end && code_decode(functions->code, jump.next, &jump)) {
    if ((jump.operation != OP_JUMP && jump.operation != OP_JUMP_IF) || extent_holds(body, jump.target.number))
      continue;
    void *target =
        GSIZE_TO_POINTER(binary_function_at(binary, code_destination(functions->code, &jump).address).start);
    if (!g_hash_table_contains(functions->jumpers, target))
      g_hash_table_insert(functions->jumpers, target, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(functions->jumpers, target), owner);
  }
}

struct owner test_functions_jumper(struct test_functions *functions, uint64_t address, unsigned role) {
  if (!functions->jumpers) {
    functions->jumpers = g_hash_table_new(NULL, NULL);
    g_hash_table_foreach(functions->owners, add_jumps, functions);
  }
  const GPtrArray *owners = find_function(functions->jumpers, functions->code, address);
  struct owner common = {0};
  for (guint i = 0, found = 0; owners && i < owners->len; i++) {
    const struct owner *owner = owners->pdata[i];
    if (role && owner->role && role != owner->role)
      continue;
    if (!found++)
      common = *owner;
    keep_what_is_common(&common, *owner);
  }
  return common;
}
