// What the readers and writers of JSON share.
#pragma once

#include "cli/text.h"

#include <jansson.h>

// null for NULL; bytes that are not UTF-8 become U+FFFD.
static inline json_t *json_text(const char *text) {
  g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
  return valid ? json_string(valid) : json_null();
}

// Interned; `otherwise` if the object has no such text.
static inline const char *json_text_in(const json_t *object, const char *key, const char *otherwise) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? intern(text) : otherwise;
}

// Takes over the document.
static inline bool json_write_document(json_t *document, FILE *out) {
  bool written = !json_dumpf(document, out, JSON_INDENT(2)) && fputc('\n', out) != EOF;
  json_decref(document);
  return written;
}
