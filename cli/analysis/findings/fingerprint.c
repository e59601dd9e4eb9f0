#include "cli/analysis/findings/fingerprint.h"

#include "cli/analysis/binary/source_files.h"
#include "cli/numbers.h"
#include "cli/text.h"
#include "common/hash.h"

#include <inttypes.h>
#include <string.h>

static uint64_t hash_text(uint64_t hash, const char *text) {
  return hash_bytes(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

static uint64_t hash_site_names(uint64_t hash, const struct site *site) {
  const struct frame *handler = site->handler;
  const char *home = handler->file ? handler->file : handler->module;
  const char *function = handler->function ? handler->function : handler->test; // as in a stripped test
  return hash_text(hash_text(hash_text(hash, site->call), function), home ? file_name(home) : NULL);
}

static uint64_t hash_names(const struct incident *incident) {
  uint64_t hash = hash_text(HASH_SEED, kind_name(incident->kind));
  hash = hash_text(hash, incident->is_named_by_place ? NULL : incident->error);
  if (incident->condition && !incident->is_named_by_place)
    hash = hash_text(hash, incident->condition);
  hash = hash_site_names(hash, incident->subject);
  const struct site *counterpart = incident->counterpart;
  return counterpart ? hash_text(hash_site_names(hash, counterpart), counterpart->test) : hash;
}

// Leaves out the blanks and a trailing comment.
static uint64_t hash_code(const char *line, const char *comment_mark) {
  uint64_t hash = HASH_SEED;
  for (const char *comment = strstr(line, comment_mark); *line && line != comment; line++)
    if (!g_ascii_isspace(*line))
      hash = hash_bytes(hash, line, 1);
  return hash;
}

uint32_t fingerprint_source(const struct frame *one, const struct frame *other) {
  const struct frame *ends[] = {one, other};
  uint64_t hash = HASH_SEED;
  for (size_t i = 0; i < G_N_ELEMENTS(ends) && ends[i]; i++) {
    if (!ends[i]->file || !ends[i]->line)
      continue;
    const char *text = source_files_line(ends[i]->file, ends[i]->line);
    if (!text)
      return 0;
    uint64_t line = hash_code(text, g_str_has_suffix(ends[i]->file, ".py") ? "#" : "//");
    hash = hash_bytes(hash, &line, sizeof line);
  }
  return hash == HASH_SEED ? 0 : MAX((uint32_t)(hash >> 32), 1);
}

void fingerprints_assign(const GPtrArray *findings) {
  g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < findings->len; i++) {
    struct finding *finding = findings->pdata[i];
    struct fingerprint *print = &finding->fingerprint;
    print->names = hash_names(&finding->first);
    const struct site *counterpart = finding->first.counterpart;
    print->source =
        fingerprint_source(finding->first.subject->handler, counterpart ? counterpart->handler : NULL);
    print->ordinal = count_one_more(counts, hash_bytes(print->names, &print->source, sizeof print->source));
    print->name_ordinal = count_one_more(counts, print->names);
  }
}

const char *fingerprint_text(struct fingerprint fingerprint) {
  return intern_printf("%016" PRIx64 "-%08" PRIx32 "-%u", fingerprint.names, fingerprint.source,
                       fingerprint.ordinal);
}

struct fingerprint fingerprint_parse(const char *text) {
  char *end = NULL;
  struct fingerprint fingerprint = {.names = g_ascii_strtoull(text, &end, 16)};
  fingerprint.source = *end == '-' ? (uint32_t)g_ascii_strtoull(end + 1, NULL, 16) : 0;
  return fingerprint;
}
