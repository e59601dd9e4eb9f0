#include "cli/analysis/binary/cxx_names.h"

#include "cli/intern.h"

#include <stdlib.h>
#include <string.h>

char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

// The length of "operator<<" or the like at `at`, else 0. Its brackets pair with nothing.
static size_t operator_length(const char *name, const char *at) {
  static const char keyword[] = "operator";
  if (!g_str_has_prefix(at, keyword) || (at > name && (g_ascii_isalnum(at[-1]) || at[-1] == '_')))
    return 0;
  const char *symbol = at + strlen(keyword);
  size_t length = strspn(symbol, "+-*/%^&|~!=<>,");
  if (g_str_has_prefix(symbol, "()") || g_str_has_prefix(symbol, "[]"))
    length = 2;
  else if (*symbol == ' ') // new, delete or a conversion
    length = strcspn(symbol, "(<");
  else if (length > 1 && symbol[length - 1] == '<' && !strchr("( ", symbol[length]))
    length--; // that one opens the template arguments
  return length ? strlen(keyword) + length : 0;
}

// Returns what follows the bracket that closes the one at `at`.
static const char *skip_brackets(const char *name, const char *at) {
  int angles = 0, others = 0;
  do {
    size_t length = operator_length(name, at);
    if (length) {
      at += length;
      continue;
    }
    if (strchr("([{", *at))
      others++;
    else if (strchr(")]}", *at))
      others--;
    else if (!others) // within parentheses, < and > may compare
      angles += (*at == '<') - (*at == '>');
    at++;
  } while (*at && (angles > 0 || others > 0));
  return at;
}

static const char *skip_qualifiers(const char *at) {
  static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
  for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
    if (g_str_has_prefix(at, qualifiers[i]))
      at += strlen(qualifiers[i]);
  return at;
}

static char *shorten(const char *name) {
  static const char anonymous[] = "(anonymous namespace)::";
  GString *result = g_string_new(NULL);
  for (const char *at = name; *at;) {
    size_t length = operator_length(name, at);
    if (length) {
      g_string_append_len(result, at, (gssize)length);
      at += length + (at[length] == ' ');
    } else if (g_str_has_prefix(at, anonymous)) {
      at += strlen(anonymous);
    } else if (g_str_has_prefix(at, "$_")) { // clang's lambda; its number would change with any edit above it
      g_string_append(result, "{lambda}");
      at += 2 + strspn(at + 2, "0123456789");
    } else if (strchr("<{([", *at)) {
      g_string_append(result, *at == '<' ? "<...>" : *at == '{' ? "{lambda}" : "");
      at = skip_qualifiers(skip_brackets(name, at));
    } else if (*at == ' ') { // that was the return type
      g_string_truncate(result, 0);
      at++;
    } else {
      g_string_append_c(result, *at++);
    }
  }
  if (!result->len)
    g_string_assign(result, name);
  return g_string_free(result, false);
}

const char *short_function_name(const char *symbol) {
  // Drops a version, and what compilers append to a part or a copy: .cold, .isra.0
  g_autofree char *plain =
      g_strndup(symbol, g_str_has_prefix(symbol, ".") ? strlen(symbol) : strcspn(symbol, ".@"));
  char *demangled = g_str_has_prefix(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, NULL) : NULL;
  const char *name = intern_take(shorten(demangled ? demangled : plain));
  free(demangled);
  return name;
}

char *demangled_type(const char *rtti_name) {
  return __cxa_demangle(rtti_name, NULL, NULL, NULL);
}
