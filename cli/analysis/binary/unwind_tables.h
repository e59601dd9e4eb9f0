// What a binary's unwind tables, which stripping leaves, tell of its functions.
#pragma once

#include "cli/analysis/binary/binary.h"

// The function around an address. Empty if unknown.
struct extent binary_function_at(const struct binary *binary, uint64_t address);

// Before the instruction at an address, the frame's top (its canonical frame address) is rsp or rbp plus
// `offset`.
struct cfa {
  bool is_known, counts_from_rbp;
  int64_t offset;
};
struct cfa binary_cfa_at(const struct binary *binary, uint64_t address);

enum { MAX_CATCH_CLAUSES = 8 };

struct catch_clause {
  int64_t selector; // what the landing pad gets in rdx
  uint64_t type;    // the address of a type_info, or of a pointer to one; 0 for `catch (...)`
  bool is_indirect;
};

// Where an exception from a call goes within the calling function.
struct landing_pad {
  struct extent calls;
  uint64_t address; // 0 if it leaves the function
  bool terminates;
  size_t clause_count; // 0 if the pad only runs destructors
  struct catch_clause clauses[MAX_CATCH_CLAUSES];
};

// Each struct landing_pad of the function around an address. NULL if all exceptions leave it; otherwise one
// from a call that is not listed terminates the program.
GArray *binary_landing_pads(const struct binary *binary, uint64_t address);
