#include "cli/run/gaps/child_notes.h"

#include <string.h>

#include "cli/input.h"
#include "cli/run/gaps/hip_use.h"
#include "cli/run/gaps/started_programs.h"
#include "cli/text.h"
#include "common/child_note.h"

enum { MAX_NOTES_BYTES = 256 << 20 };

// The reason why it was not followed is empty if it was.
static void judge_child(const struct invocation *child, const char *reason, struct gaps *gaps) {
  const char *program = invocation_file(child, child->program);
  const char *tie = *reason ? tie_to_hip(child) : NULL;
  if (*reason && !program)
    add_gap(gaps, GAP_UNFOLLOWED, child->program,
            "it was started %s, and is gone, so nothing tells whether it used HIP", reason);
  else if (tie)
    add_gap(gaps, GAP_UNFOLLOWED, program, "it %s, and was started %s", tie, reason);
  else if (program && !*reason)
    judge_started_program(program, invocation_variable(child, "LD_LIBRARY_PATH", ""), gaps);
}

// Returns where the next note starts.
static const char *read_note(const char *field, const char *end, struct invocation *child) {
  for (; field < end && *field != CHILD_REASON; field += strlen(field) + 1) {
    if (*field == CHILD_PROGRAM && !child->program)
      child->program = g_strdup(field + 1);
    else if (*field == CHILD_FOLDER && !child->folder)
      child->folder = g_strdup(field + 1);
    else if (*field == CHILD_VARIABLE || *field == CHILD_ARGUMENT)
      g_ptr_array_add(*field == CHILD_VARIABLE ? child->variables : child->arguments, g_strdup(field + 1));
  }
  return MIN(field, end);
}

void child_notes_judge(const char *path, struct gaps *gaps) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) notes = read_file("list of children", path, MAX_NOTES_BYTES, &error);
  if (!notes) {
    add_gap(gaps, GAP_DAMAGED_CHILD_LIST, NULL, "%s", error->message);
    return;
  }
  g_autoptr(GHashTable) judged =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  const char *end = notes->str + notes->len;
  for (const char *note = notes->str, *next; note < end; note = next) {
    struct invocation child = invocation_new();
    next = read_note(note + strlen(note) + 1, end, &child);
    if (*note != CHILD_REASON || !child.program || next[-1] != '\0')
      add_gap(gaps, GAP_DAMAGED_CHILD_LIST, NULL, "the list of children %s is damaged", path);
    else if (g_hash_table_add(judged, g_bytes_new_static(note, next - note)))
      judge_child(&child, note + 1, gaps);
    invocation_clear(&child);
  }
}
