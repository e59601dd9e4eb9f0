// Regular expressions over bytes, each compiled on first use.
#ifndef HIPERR_CLI_FRAMEWORKS_PATTERNS_H
#define HIPERR_CLI_FRAMEWORKS_PATTERNS_H

// The whole match and its groups, or NULL; for g_strfreev. `pattern` is a literal.
char **match(const char *pattern, const char *text);

#endif
