// What else HIP 7.0 changed, as the library records it and the report reads it. The changes are the rows of
// tables/hip_changes.def.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum change_condition {
#define CONDITION(name, ...) IF_##name,
#include "common/tables/change_conditions.def"
#undef CONDITION
  CONDITION_COUNT
};

enum {
  UNDEFINED = -1, // as a result: the call uses freed memory, and often crashes
  ERROR_CAPTURE_UNSUPPORTED = 900,
  ERROR_CAPTURE_INVALIDATED = 901,
  ERROR_CAPTURE_IMPLICIT = 906,
  ERROR_CAPTURED_EVENT = 907,
};

// Whether the result says that a capture forbids the call.
static inline bool is_refusal(int result) {
  return result == ERROR_CAPTURE_UNSUPPORTED || result == ERROR_CAPTURE_INVALIDATED ||
         result == ERROR_CAPTURE_IMPLICIT || result == ERROR_CAPTURED_EVENT;
}

// A RECORD_CHANGE: calls from one site that met a change. String: the condition's word.
struct record_change {
  uint32_t site;
  uint32_t related_site; // where the capture began or the stream was destroyed; may be 0
  int32_t before;        // the result before 7.0
  int32_t after;
};

// In place of a condition's word, for a hipErrorStreamCaptureInvalidated: the related site is the call that
// invalidated the capture, and `before` is a success if that call has a change of its own.
#define CHANGE_INVALIDATED_BY "invalidated-by"
