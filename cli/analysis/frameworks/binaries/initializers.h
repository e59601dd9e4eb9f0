// What a binary's static initialisers mention. Catch2 and doctest register each test there, with its function
// and its title, and stripping leaves both.
#pragma once

#include "cli/analysis/binary/code.h"

enum mention_kind {
  MENTION_FUNCTION, // its address is taken, and not for a destructor
  MENTION_TEXT,     // neither empty nor the name of a source file
  MENTION_VARIABLE, // the address of a static variable is taken
  MENTION_CALL,
  MENTION_END, // a static variable is written, its destructor is registered, or the initialiser ends
};

struct mention {
  enum mention_kind kind;
  uint64_t function;
  const char *text;
};

// One function, with its mentions in the order of the code.
struct initializer {
  const struct mention *start, *end;
  bool names_source;     // as a test's registration does
  const char *inherited; // what the visitor returned for the function that calls it
};

// Without optimisation, a templated test is registered some calls further down than it is named. The visitor
// then returns a text for the functions that this one calls; else NULL.
typedef const char *initializer_visitor(void *context, const struct initializer *initializer);

void initializers_visit(struct code *code, initializer_visitor *visit, void *context);
