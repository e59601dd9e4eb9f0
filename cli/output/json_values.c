#include "cli/output/json_values.h"

#include <glib.h>

json_t *json_text(const char *text) {
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  return valid ? json_string(valid) : json_null();
}

bool json_write_document(json_t *document, FILE *out) {
  bool written = !json_dumpf(document, out, JSON_INDENT(2)) && fputc('\n', out) != EOF;
  json_decref(document);
  return written;
}
