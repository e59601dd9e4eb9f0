#include "cli/analysis/findings/suppressions.h"

#include "cli/input.h"
#include "cli/numbers.h"
#include "cli/text.h"

#include <string.h>

enum { MAX_SUPPRESSION_BYTES = 4 << 20 };

// A pattern that starts with "^" and this is matched against the line that handles the failure alone.
#define HANDLED_AT "handled at "

struct suppression {
  enum kind kind;
  bool names_the_handler;
  GPatternSpec *pattern;
  char *text;
  size_t line_number;
  bool used;
};

struct suppressions {
  char *path;
  GPtrArray *lines;
  GHashTable *matches; // for each interned name that was tried, a GSList of the lines that match it
};

static void free_suppression(void *data) {
  struct suppression *suppression = data;
  g_pattern_spec_free(suppression->pattern);
  g_free(suppression->text);
  g_free(suppression);
}

void suppressions_free(struct suppressions *suppressions) {
  g_hash_table_unref(suppressions->matches);
  g_ptr_array_unref(suppressions->lines);
  g_free(suppressions->path);
  g_free(suppressions);
}

// A pattern matches any part of a name, unless ^ or $ ties it to an end. NULL if nothing is left of it.
static GPatternSpec *compile_pattern(const char *pattern) {
  bool at_start = g_str_has_prefix(pattern, "^"), at_end = g_str_has_suffix(pattern, "$");
  int length = (int)strlen(pattern) - at_start - at_end;
  if (length <= 0)
    return NULL;
  g_autofree char *glob =
      g_strdup_printf("%s%.*s%s", at_start ? "" : "*", length, pattern + at_start, at_end ? "" : "*");
  return g_pattern_spec_new(glob);
}

static void cut_comment(char *line) {
  for (char *at = line; (at = strchr(at, '#')); at++)
    if (at == line || g_ascii_isspace(at[-1])) {
      *at = '\0';
      return;
    }
}

static char *list_kinds(void) {
  GString *list = g_string_new(kind_name(0));
  for (enum kind kind = 1; kind < KIND_COUNT; kind++)
    g_string_append_printf(list, "%s%s", kind + 1 < KIND_COUNT ? ", " : " and ", kind_name(kind));
  return g_string_free(list, false);
}

static bool add_line(struct suppressions *suppressions, char *line, size_t number, GError **error) {
  const char *path = suppressions->path;
  cut_comment(line);
  if (!*g_strstrip(line))
    return true;
  if (!g_utf8_validate(line, -1, NULL))
    return refuse(error, "%s:%zu: this line is not UTF-8 text", path, number);
  g_auto(GStrv) parts = g_strsplit(line, ":", 2);
  if (!parts[1])
    return refuse(error, "%s:%zu: expected kind:pattern, as in leak:my_function, but found \"%.80s\"", path,
                  number, line);

  g_strstrip(parts[0]);
  struct suppression suppression = {.line_number = number};
  while (suppression.kind < KIND_COUNT && g_ascii_strcasecmp(parts[0], kind_name(suppression.kind)))
    suppression.kind++;
  if (suppression.kind == KIND_COUNT) {
    g_autofree char *known = list_kinds();
    return refuse(error, "%s:%zu: unknown kind \"%.80s\"; the kinds are %s", path, number, parts[0], known);
  }
  suppression.pattern = compile_pattern(g_strstrip(parts[1]));
  if (!suppression.pattern)
    return refuse(error, "%s:%zu: the pattern is empty; %s:* matches every finding of that kind", path,
                  number, kind_name(suppression.kind));
  suppression.names_the_handler = g_str_has_prefix(parts[1], "^" HANDLED_AT);
  suppression.text = g_strdup(line);
  struct suppression *kept = g_new(struct suppression, 1);
  *kept = suppression;
  g_ptr_array_add(suppressions->lines, kept);
  return true;
}

struct suppressions *suppressions_parse(const char *path, const char *text, size_t size, GError **error) {
  if (memchr(text, '\0', size)) {
    refuse(error, "%s:1: this is binary or UTF-16; save the suppressions as UTF-8", path);
    return NULL;
  }
  struct suppressions *suppressions = g_new(struct suppressions, 1);
  *suppressions =
      (struct suppressions){g_strdup(path), g_ptr_array_new_with_free_func(free_suppression),
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free)};
  g_autofree char *whole = g_strndup(text, size);
  size_t number = 1;
  for (const char *at = whole; *at; number++) {
    at = skip_byte_order_mark(at); // on any line, as files get concatenated
    size_t length = strcspn(at, "\r\n");
    g_autofree char *line = g_strndup(at, length);
    if (!add_line(suppressions, line, number, error)) {
      suppressions_free(suppressions);
      return NULL;
    }
    at += length;
    at += *at == '\r';
    at += *at == '\n';
  }
  return suppressions;
}

struct suppressions *suppressions_read(const char *path, GError **error) {
  g_autoptr(GString) text = read_file("suppression file", path, MAX_SUPPRESSION_BYTES, error);
  return text ? suppressions_parse(path, text->str, text->len, error) : NULL;
}

static GSList *lines_matching(struct suppressions *suppressions, const char *name) {
  GSList *lines = NULL;
  if (g_hash_table_lookup_extended(suppressions->matches, name, NULL, (void **)&lines))
    return lines;
  g_autofree char *as_printed = printable(name);
  for (guint i = 0; i < suppressions->lines->len; i++) {
    struct suppression *suppression = suppressions->lines->pdata[i];
    if (g_pattern_match_string(suppression->pattern, as_printed))
      lines = g_slist_prepend(lines, suppression);
  }
  g_hash_table_insert(suppressions->matches, (void *)name, lines);
  return lines;
}

struct suppression_query {
  struct suppressions *suppressions;
  enum kind kind;
  bool is_the_handler;
  bool matched;
};

static void match_name(struct suppression_query *query, const char *name) {
  for (GSList *link = name ? lines_matching(query->suppressions, name) : NULL; link; link = link->next) {
    struct suppression *suppression = link->data;
    if (suppression->kind == query->kind && suppression->names_the_handler == query->is_the_handler)
      suppression->used = query->matched = true;
  }
}

static void match_frames(struct suppression_query *query, const struct frame *frames, size_t count) {
  for (size_t i = 0; i < count; i++) {
    match_name(query, frames[i].function);
    match_name(query, frames[i].file);
    match_name(query, frames[i].module);
    match_name(query, frames[i].place);
  }
}

static void match_site(struct suppression_query *query, const struct site *site) {
  if (!site)
    return;
  match_name(query, site->call);
  match_name(query, site->test);
  match_frames(query, site->frames, site->frame_count);
  match_frames(query, site->script_frames, site->script_frame_count);
}

static const char *handler_name(const struct frame *handler, bool with_its_folder) {
  const char *path = handler->file && handler->line ? handler->file : handler->module;
  int folder_length = with_its_folder && path ? (int)(file_name(path) - path) : 0;
  return intern_printf(HANDLED_AT "%.*s%s", folder_length, path ? path : "", handler->place);
}

bool suppressions_match(struct suppressions *suppressions, const struct incident *incident) {
  struct suppression_query query = {.suppressions = suppressions, .kind = incident->kind};
  match_site(&query, incident->origin);
  match_site(&query, incident->reader);
  if (incident->subject != incident->origin)
    match_site(&query, incident->subject);
  if (incident->counterpart != incident->reader)
    match_site(&query, incident->counterpart);
  if (incident->is_named_by_place)
    match_name(&query, incident->kernel);
  query.is_the_handler = true;
  match_name(&query, handler_name(incident->subject->handler, false));
  match_name(&query, handler_name(incident->subject->handler, true));
  return query.matched;
}

void suppressions_list_unused(const struct suppressions *suppressions, GPtrArray *messages) {
  for (guint i = 0; i < suppressions->lines->len; i++) {
    const struct suppression *suppression = suppressions->lines->pdata[i];
    if (!suppression->used)
      g_ptr_array_add(messages, (void *)intern_printf("%s:%zu: unused suppression: %s", suppressions->path,
                                                      suppression->line_number, suppression->text));
  }
}

static char *suppression_for(const struct incident *incident, bool with_its_folder) {
  const struct site *subject = incident->subject;
  const char *kind = kind_name(incident->kind);
  if (subject->handler->owner == FRAME_OF_BINDING)
    return g_strdup_printf("# none for the %s finding of %s: unrelated calls also come from %s", kind,
                           subject->call, subject->handler->place);
  g_autofree char *safe = printable(handler_name(subject->handler, with_its_folder));
  return g_strdup_printf("%s:^%s$", kind, g_strdelimit(safe, "#", '?'));
}

static const struct frame *handler_of(const struct finding *finding) {
  return finding->first.subject->handler;
}

GPtrArray *suppressions_for(const GPtrArray *findings) {
  // The folder is left out, so that a line holds on any machine, unless it tells two handlers apart.
  g_autoptr(GHashTable) long_names = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) namesakes = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < findings->len; i++) {
    const struct frame *handler = handler_of(findings->pdata[i]);
    if (g_hash_table_add(long_names, (void *)handler_name(handler, true)))
      count_one_more(namesakes, (uintptr_t)handler->place);
  }
  g_autoptr(GHashTable) lines = text_set_new();
  for (guint i = 0; i < findings->len; i++) {
    const struct finding *finding = findings->pdata[i];
    bool is_ambiguous = GPOINTER_TO_UINT(g_hash_table_lookup(namesakes, handler_of(finding)->place)) > 1;
    g_autofree char *line = suppression_for(&finding->first, is_ambiguous);
    text_set_add(lines, line);
  }
  return text_set_sorted(lines);
}
