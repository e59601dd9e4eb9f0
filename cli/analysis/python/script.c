#include "cli/analysis/python/script.h"

#include "cli/analysis/python/source.h"
#include "cli/intern.h"
#include "cli/text.h"
#include "common/python_flags.h"

#include <string.h>

enum { MAX_FRAMES = 64, MAX_STEPS_TO_INT = 32 };

GArray *script_frames(const struct record_file *file, const struct entry *site) {
  GArray *frames = g_array_new(false, false, sizeof(struct script_frame));
  const struct entry *entry = record_file_entry(file, site->site->python, RECORD_PYTHON_FRAME);
  while (entry && frames->len < MAX_FRAMES) {
    const struct record_python_frame *recorded = entry->python_frame;
    struct script_frame frame = {intern(entry->text[PYTHON_FUNCTION]), intern(entry->text[PYTHON_FILE]),
                                 (int)MIN(recorded->line, G_MAXINT), recorded->flags};
    g_array_append_val(frames, frame);
    entry = record_file_entry(file, recorded->caller, RECORD_PYTHON_FRAME);
  }
  return frames;
}

bool script_calls_directly(const char *module_path) {
  // The last two where libffi is linked into them.
  const char *name = file_name(module_path);
  return g_str_has_prefix(name, "libffi") || g_str_has_prefix(name, "_ctypes.") ||
         g_str_has_prefix(name, "_cffi_backend.");
}

// With no branch and no other call on the way, the extension cannot have judged the result.
static bool only_makes_int(struct code *code, uint64_t address) {
  for (int steps = 0; steps < MAX_STEPS_TO_INT; steps++) {
    const struct instruction *instruction = code_at(code, address);
    if (!instruction)
      return false;
    address = instruction->next;
    if (instruction->operation < OP_JUMP)
      continue;
    if (instruction->operation != OP_JUMP && instruction->operation != OP_CALL)
      return false;
    struct pointer to = code_destination(code, instruction);
    if (to.symbol && (g_str_has_prefix(to.symbol, "PyLong_From") || strstr(to.symbol, "Py_BuildValue")))
      return true;
    if (instruction->operation == OP_JUMP)
      address = to.address;
    else if (g_strcmp0(to.symbol, "PyEval_RestoreThread") != 0)
      return false;
  }
  return false;
}

bool script_receives_result(const char *module_path, struct code *code, uint64_t return_address) {
  return script_calls_directly(module_path) || (code && only_makes_int(code, return_address));
}

static const struct script_frame *frame_at(const GArray *frames, size_t index) {
  return &g_array_index(frames, struct script_frame, index);
}

bool script_reads_by_name(const GArray *frames, const char *call) {
  return frames->len > 0 && g_str_has_suffix(call, "GetLastError") &&
         source_calls_a_read(frame_at(frames, 0)->file, frame_at(frames, 0)->line);
}

static size_t count_returning(const GArray *frames) {
  size_t count = 0;
  while (count + 1 < frames->len && frame_at(frames, count)->flags & PYTHON_RETURNS)
    count++;
  return count;
}

int script_dropping_frame(const GArray *frames) {
  size_t index = count_returning(frames);
  const struct script_frame *frame = frame_at(frames, index);
  return frame->flags & PYTHON_DROPS || source_drops_a_read(frame->file, frame->line) ? (int)index : -1;
}

// A package's command, such as bin/pytest, is as little the user's as the package is.
static bool is_installed(const char *file) {
  return strstr(file, "/site-packages/") || strstr(file, "/dist-packages/") ||
         strstr(file, "/lib/python3.") || strstr(file, "/lib64/python3.") ||
         g_str_has_prefix(file, "<frozen ") || (strstr(file, "/bin/") && !g_str_has_suffix(file, ".py"));
}

size_t script_handler(const GArray *frames, bool receives_result) {
  size_t first = receives_result ? count_returning(frames) : 0;
  for (size_t i = first; i < frames->len; i++)
    if (!is_installed(frame_at(frames, i)->file))
      return i;
  // The user's function may return the result to a package, as a thread's function does.
  for (size_t i = first; i-- > 0;)
    if (!is_installed(frame_at(frames, i)->file))
      return i;
  return first;
}
