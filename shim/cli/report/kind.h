#ifndef HIPERR_CLI_REPORT_KIND_H
#define HIPERR_CLI_REPORT_KIND_H

// In the order in which they are reported.
enum kind { KIND_STALE, KIND_LOST, KIND_OVERCOMMIT, KIND_NOT_READY, KIND_LEAK, KIND_COUNT };

static inline const char *kind_name(enum kind kind) {
  static const char *const names[KIND_COUNT] = {"stale", "lost", "overcommit", "not-ready", "leak"};
  return names[kind];
}

#endif
