#include "shim/base/functions.h"

const struct function_row function_rows[FUNCTION_COUNT] = {
#define FUNCTION(name, stack_words, role) {stack_words, ROLE_##role},
#include FUNCTION_TABLE
};
