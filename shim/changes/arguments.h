// Finds the subject of a change among a call's arguments.
#pragma once

#include "common/kernel_records.h"
#include "shim/base/call.h"

enum subject {
  AT_WORD_0,
  AT_WORD_1,
  AT_WORD_2,
  AT_WORD_3,
  AT_WORD_4,
  AT_WORD_5,
  AT_WORD_6,
  AT_WORD_7,
  AT_WORD_8,
  AT_NONE,
  AT_DIM3_PAIR,     // (kernel, dim3 grid, dim3 block, ...)
  AT_SIX_SIZES,     // (kernel, grid x, y, z, block x, y, z, ...)
  AT_LAUNCH_LIST,   // (launches, count, ...)
  AT_KERNEL_NODE,   // (&node, graph, dependencies, count, &parameters)
  AT_UPLOAD_STREAM, // (&executable, graph, &parameters)
};

enum { MAX_CALL_STREAMS = 16 };

// The stream that a word stands for: NULL_STREAM, PER_THREAD_STREAM, or a handle.
uint64_t argument_stream(const struct call *call, unsigned index);

// Returns how many streams there are.
size_t argument_streams(const struct call *call, enum subject subject, uint64_t streams[MAX_CALL_STREAMS]);

// False if the arguments hold none.
bool argument_shape(const struct call *call, enum subject subject, struct record_shape *shape);
