// The Python frames of a site: which is the user's own line, and whether it drops the call's result.
#pragma once

#include "cli/analysis/binary/code.h"
#include "cli/analysis/records/record_file.h"

// The texts are interned. It has no padding, so equal frames have equal bytes.
struct script_frame {
  const char *function, *file;
  int line;       // 0 if unknown
  unsigned flags; // of common/python_flags.h
};

// Of struct script_frame, innermost first; empty if the site's thread ran no Python.
GArray *script_frames(const struct record_file *file, const struct entry *site);

// Whether a call from this module was made by ctypes or cffi, so that its machine code says nothing about it.
bool script_calls_directly(const char *module_path);

// Whether the call that returns to this address has its result handed to Python unexamined: by ctypes or
// cffi, or by an extension that only makes an int of it. `code` is NULL if the binary is not at hand.
bool script_receives_result(const char *module_path, struct code *code, uint64_t return_address);

// Whether the call reads the stored error, and the innermost line calls it by name. An extension's function
// of that name returns the value, however it wraps it.
bool script_reads_by_name(const GArray *frames, const char *call);

// The index of the frame that drops the result which the script receives, else -1. There must be a frame.
int script_dropping_frame(const GArray *frames);

// The index of the line to change: the innermost one that lies outside Python's library and the installed
// packages, and that does not merely return a result which it receives. There must be a frame.
size_t script_handler(const GArray *frames, bool receives_result);
