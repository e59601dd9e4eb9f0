#include "cli/analysis/binary/cxx_names.h"

#include "cli/text.h"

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

// Rust mangles as C++ does, with a hash for the last part, and with escapes for what is no letter. NULL for
// others.
static char *demangled_rust(const char *symbol) {
  static const char *const escapes[][2] = {{"_$", "$"},    {"..", "::"},   {"$LT$", "<"},  {"$GT$", ">"},
                                           {"$RF$", "&"},  {"$BP$", "*"},  {"$LP$", "("},  {"$RP$", ")"},
                                           {"$C$", ","},   {"$u20$", " "}, {"$u5b$", "["}, {"$u5d$", "]"},
                                           {"$u7b$", "{"}, {"$u7d$", "}"}};
  enum { HASH_DIGITS = 16 };
  const char *hash = g_str_has_prefix(symbol, "_ZN") ? g_strrstr(symbol, "17h") : NULL;
  if (!hash || strspn(hash + 3, "0123456789abcdef") != HASH_DIGITS || hash[3 + HASH_DIGITS] != 'E')
    return NULL;
  g_autofree char *path = g_strdup_printf("%.*sE", (int)(hash - symbol), symbol);
  char *name = __cxa_demangle(path, NULL, NULL, NULL);
  for (size_t i = 0; name && i < G_N_ELEMENTS(escapes); i++) {
    g_auto(GStrv) parts = g_strsplit(name, escapes[i][0], -1);
    g_free(name);
    name = g_strjoinv(escapes[i][1], parts);
  }
  return name;
}

const char *short_function_name(const char *symbol) {
  char *of_rust = demangled_rust(symbol);
  if (of_rust)
    return intern_take(of_rust);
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
