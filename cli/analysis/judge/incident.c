#include "cli/analysis/judge/incident.h"

#include "cli/text.h"

const struct kind_row kind_rows[KIND_COUNT + 1] = {
#define KIND(name, word, severity, dependence, ...) \
  {word, SEVERITY_##severity, DEPENDS_ON_##dependence, __VA_ARGS__},
#include "cli/analysis/judge/kinds.def"
#undef KIND
    [KIND_NONE] = {.name = "none", .severity = SEVERITY_NOTE},
};

const char *kind_name(enum kind kind) {
  return kind_rows[kind].name;
}

const char *severity_name(enum severity severity) {
  return severity == SEVERITY_ERROR ? "error" : severity == SEVERITY_WARNING ? "warning" : "note";
}

struct incident incident_new(enum kind kind, const struct site *origin, uint64_t count) {
  return (struct incident){.kind = kind,
                           .subject = origin,
                           .origin = origin,
                           .severity = kind_rows[kind].severity,
                           .count = count};
}

void incident_add_label(struct incident *incident, struct label label) {
  if (label.site && incident->label_count < MAX_LABELS)
    incident->labels[incident->label_count++] = label;
}

const struct site *incident_site(const struct incident *incident, const char *role) {
  for (size_t i = 0; i < incident->label_count; i++)
    if (g_str_equal(incident->labels[i].role, role))
      return incident->labels[i].site;
  return NULL;
}

const struct frame *incident_line_to_change(const struct incident *incident) {
  return incident->to_change ? incident->to_change : incident->subject->handler;
}

const char *incident_title(const struct incident *incident) {
  return intern_take(g_strjoin(" ", kind_name(incident->kind), incident->error, NULL));
}

const char *incident_headline(const struct incident *incident) {
  if (incident->kind == KIND_NONE)
    return incident->meaning;
  const char *cause = incident->flags & FAILURE_INJECTED  ? " (injected)"
                      : incident->flags & FAILURE_LIMITED ? " (from the memory limit)"
                                                          : "";
  return intern_printf("%s%s: %s", incident_title(incident), cause, incident->meaning);
}
