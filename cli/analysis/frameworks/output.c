#include "cli/analysis/frameworks/output.h"

#include "cli/analysis/frameworks/frameworks.h"

#include <string.h>

// Of a longer line only the end is kept: GoogleTest's verdict follows a test's unfinished line.
enum { MAX_LINE = 64 << 10 };

static void remove_colours(char *line) {
  char *kept = strchr(line, '\033');
  for (const char *at = kept; at && (*kept = *at);) {
    size_t length = at[0] == '\033' && at[1] == '[' ? 2 + strspn(at + 2, "0123456789;") : 0;
    if (length && at[length] == 'm')
      at += length + 1;
    else
      at++, kept++;
  }
}

static void read_line(struct outcomes *outcomes, GString *line) {
  remove_colours(line->str);
  GPtrArray *states = outcomes->parser_states;
  for (size_t i = states->len; i < FRAMEWORK_COUNT; i++)
    g_ptr_array_add(states, g_malloc0(frameworks[i]->state_size));
  for (size_t i = 0; i < FRAMEWORK_COUNT && *line->str; i++)
    if (frameworks[i]->read_line(outcomes, states->pdata[i], line->str))
      break;
  g_string_truncate(line, 0);
}

static void feed(struct outcomes *outcomes, GString *line, const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    if (bytes[i] == '\n')
      read_line(outcomes, line);
    else if (bytes[i] != '\0' && bytes[i] != '\r')
      g_string_append_c(line, bytes[i]);
    if (line->len > MAX_LINE)
      g_string_erase(line, 0, MAX_LINE / 2);
  }
}

void outcomes_feed(struct outcomes *outcomes, const char *bytes, size_t size) {
  feed(outcomes, outcomes->output, bytes, size);
}

void outcomes_feed_stderr(struct outcomes *outcomes, const char *bytes, size_t size) {
  feed(outcomes, outcomes->errors, bytes, size);
}

void outcomes_finish(struct outcomes *outcomes) {
  read_line(outcomes, outcomes->output);
  read_line(outcomes, outcomes->errors);
  for (size_t i = 0; i < FRAMEWORK_COUNT; i++)
    if (frameworks[i]->finish)
      frameworks[i]->finish(outcomes, outcomes_feed);
}
