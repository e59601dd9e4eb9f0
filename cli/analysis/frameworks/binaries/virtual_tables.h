// A binary's C++ classes and their virtual functions, from its RTTI, which stripping leaves.
#pragma once

#include "cli/analysis/binary/code.h"

// `functions` holds the start of each, as a uint64_t; inherited ones too, and 0 for an import.
typedef void class_visitor(void *context, const char *demangled_name, const GArray *functions);

// Visits the classes whose mangled name holds one of `parts`, which ends with NULL.
void virtual_tables_visit(struct code *code, const char *const *parts, class_visitor *visit, void *context);
