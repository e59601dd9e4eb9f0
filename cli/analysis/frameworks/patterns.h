// Regular expressions over bytes, each compiled on first use.
#pragma once

// The whole match and its groups, or NULL; for g_strfreev. `pattern` is a literal.
char **match(const char *pattern, const char *text);
