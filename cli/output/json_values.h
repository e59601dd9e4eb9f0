// What the writers of JSON share.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// null for NULL; bytes that are not UTF-8 become U+FFFD.
json_t *json_text(const char *text);
// Takes over the document.
bool json_write_document(json_t *document, FILE *out);
