// Which functions of one binary belong to which test of one framework.
#pragma once

#include "cli/analysis/binary/code.h"

// The texts are interned, or NULL.
struct owner {
  const char *test;
  const char *type;  // that of a typed test's instance
  const char *group; // the name for a function that it shares with other tests of this group
  unsigned role;     // the framework's number for what it calls the function as, such as a SetUp; else 0
  bool is_shared;    // by several tests, as when a compiler has merged equal bodies
};

struct test_functions {
  struct code *code;
  GHashTable *owners;   // by the function's start
  GHashTable *jumpers;  // likewise, the owners that jump to a function; made on first use
  GHashTable *literals; // for the framework's own use; NULL at first
};

struct test_functions *test_functions_new(struct code *code);

// A function that is added for several tests keeps what they have in common.
void test_functions_add(struct test_functions *functions, uint64_t start, struct owner owner);

// The owner of the function around an address; all NULL if it has none.
struct owner test_functions_owner(const struct test_functions *functions, uint64_t address);

// A function that ends in a tail call leaves no frame, and nor does one that goes on in its cold part. This
// is the owner of those that jump to the function around an address, and may have this role.
struct owner test_functions_jumper(struct test_functions *functions, uint64_t address, unsigned role);
