#include "cli/analysis/python/script.h"

#include "cli/text.h"

enum { MAX_FRAMES = 64 };

// The copy starts and ends with an instruction that cannot be passed, whatever the record holds.
static const struct script_code *intern_code(const struct python_instruction *instructions, size_t count) {
  static const struct python_instruction first = {.operation = PYTHON_UNREADABLE},
                                         last = {UINT16_MAX, .operation = PYTHON_UNREADABLE};
  static GHashTable *codes;
  if (!codes)
    codes = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  GByteArray *all = g_byte_array_append(g_byte_array_new(), (const void *)&first, sizeof first);
  g_byte_array_append(all, (const void *)instructions,
                      MIN(count, PYTHON_MAX_INSTRUCTIONS) * sizeof *instructions);
  g_autoptr(GBytes) bytes =
      g_byte_array_free_to_bytes(g_byte_array_append(all, (const void *)&last, sizeof last));
  struct script_code *code = g_hash_table_lookup(codes, bytes);
  if (!code) {
    code = g_new(struct script_code, 1);
    *code = (struct script_code){g_bytes_get_size(bytes) / sizeof first, g_bytes_get_data(bytes, NULL)};
    g_hash_table_insert(codes, g_steal_pointer(&bytes), code);
  }
  return code;
}

GArray *script_frames(const struct record_file *file, const struct entry *site) {
  GArray *frames = g_array_new(false, false, sizeof(struct script_frame));
  const struct entry *entry = record_file_entry(file, site->site->python, RECORD_PYTHON_FRAME);
  while (entry && frames->len < MAX_FRAMES) {
    const struct record_python_frame *recorded = entry->python_frame;
    const struct entry *code = record_file_entry(file, recorded->code, RECORD_PYTHON_CODE);
    struct script_frame frame = {
        intern(entry->text[PYTHON_FUNCTION]),
        intern(entry->text[PYTHON_FILE]),
        intern_code(code ? code->body : NULL, code ? code->body_size / sizeof(struct python_instruction) : 0),
        (int)MIN(recorded->line, G_MAXINT),
        recorded->flags,
        code ? recorded->position : 0};
    g_array_append_val(frames, frame);
    entry = record_file_entry(file, recorded->caller, RECORD_PYTHON_FRAME);
  }
  return frames;
}

size_t script_index_of(const struct script_code *code, int32_t position) {
  size_t index = position >= 0;
  while (index && code->instructions[index].position < position &&
         code->instructions[index].operation != PYTHON_TRY && index + 1 < code->count)
    index++;
  return index;
}

size_t script_call_of(const struct script_frame *frame) {
  return script_index_of(frame->code, frame->position + 1) - 1;
}

size_t script_after_call(const struct script_frame *frame) {
  size_t index = script_call_of(frame);
  const struct python_instruction *call = &frame->code->instructions[index];
  return call->operation == PYTHON_AWAIT ? script_index_of(frame->code, call->argument)
         : (call->operation == PYTHON_CALL && call->detail != PYTHON_IS_OPERATOR) ||
                 call->operation == PYTHON_OTHER_CALL
             ? index + 1
             : 0;
}

const struct python_instruction *script_function_of(const struct script_code *code, size_t call) {
  const struct python_instruction *at = &code->instructions[call];
  if (at->operation != PYTHON_CALL || at->detail != PYTHON_NO_ARGUMENTS)
    return NULL;
  at -= at[-1].operation == PYTHON_CONSTANT ? 2 : 1;
  return at->operation == PYTHON_LOAD || at->operation == PYTHON_ATTRIBUTE ? at : NULL;
}

bool script_calls_a_read(const GArray *frames) {
  const struct script_frame *frame = script_frame_at(frames, 0);
  const struct python_instruction *function = script_function_of(frame->code, script_call_of(frame));
  return function && (function->detail == PYTHON_NAMES_READ || function->detail == PYTHON_NAMES_PEEK);
}

size_t script_count_returning(const GArray *frames) {
  size_t count = 0;
  for (; count + 1 < frames->len; count++) {
    const struct script_frame *frame = script_frame_at(frames, count);
    if (frame->flags & PYTHON_HAS_CHECKER ||
        frame->code->instructions[script_after_call(frame)].operation != PYTHON_RETURN)
      break;
  }
  return count;
}
