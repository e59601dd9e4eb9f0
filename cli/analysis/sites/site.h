// Turns a recorded site into what a person knows it by: source lines, a test, and what becomes of its result.
#pragma once

#include "cli/analysis/flow/use.h"
#include "cli/analysis/records/record_file.h"
#include "cli/analysis/sites/frame.h"

// What becomes of a call's result, and why hiperr holds so. The texts are interned.
struct result_use {
  enum use use;
  // Some code would make a difference, be it not this one. So the program does see a failure that it accepts.
  // Always true of USE_USED.
  bool is_tested;
  const char *reason; // follows "the result": "is passed to printf"; never NULL
  struct frame where; // the instruction or line that the reason speaks of
  const char *advice; // for USE_UNKNOWN and USE_NO_EVIDENCE, how to settle it: "build with -g"
};

// A call from one stack that returns one error. All but the names and frames can depend on that error.
struct site {
  const char *call;
  const char *test;
  const char *test_type; // the TypeParam of a typed test

  size_t frame_count;   // at least 1
  struct frame *frames; // innermost first, from the line of the call on
  size_t script_frame_count;
  struct frame *script_frames; // the Python frames, innermost first
  // The line that decides what to do about the error: the first one that does not just hand it on. One of
  // `frames` or `script_frames`.
  const struct frame *handler;
  // The handler, or if that is not the user's code, the user's own call that leads there. NULL if there is
  // none.
  const struct frame *user_frame;
  const char *identity; // equal for the same call with the same handler, however that was reached

  struct result_use result;
  const char *missing;   // what is wrong with the binary for want of which there is no evidence
  bool lacks_script;     // libffi made the call, and there are no Python frames to say for whom
  bool written_in_cuda;  // and not in HIP on its NVIDIA platform
  bool outputs_examined; // the result is dropped, and the program tests what the call was to write
  // The result is dropped, and the same code goes straight on to clear the error. For a Peek: if it finds
  // one.
  bool drained;
  bool stops_program; // because of this error, every path ends in abort or a failing exit status
  bool may_raise;     // because of it, every path throws; or a script handles it, which is free to

  const struct site_code *code;
};

// Keeps the sites of all processes, so that each is looked at once. It is never freed.
// What is wrong with a binary goes to the text set `notes`.
struct site_table *site_table_new(const char *sysroot, GHashTable *notes);

// Before any site is looked up: globs, between commas, of further functions and files that hand errors on.
void site_table_skip_frames(struct site_table *table, const char *globs);

// For a step, `error` is that of its failure.
const struct site *site_table_find(struct site_table *table, const struct record_file *file, uint32_t site_id,
                                   int error);

// Whether the site drops its result and does nothing else before `next`, a drain or one more such call.
bool site_goes_straight_to(const struct site *site, const struct site *next, uint64_t calls_later);

// Whether the result of the read `later` is compared with that of the read `first`, so that the program goes
// on in the same way whether both get the error or both get success. `later` is then no use of that error.
bool site_is_paired_with(const struct site *first, const struct site *later);

// Whether the program singles out the site's error, and would go on in another way given `other` in its
// place. A plain test for success does not, nor does code that treats both alike. False when in doubt.
bool site_tells_apart(const struct site *site, int other);
