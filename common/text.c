#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n\v\f"
#define DIGITS "0123456789"

// Not tolower: the program's locale must not change what a setting means.
static int fold(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

char *text_trim(char *text) {
  text += strspn(text, BLANKS);
  size_t length = strlen(text);
  while (length > 0 && strchr(BLANKS, text[length - 1]))
    text[--length] = '\0';
  return text;
}

char *text_next_item(char **list) {
  while (*list) {
    char *item = text_trim(strsep(list, ","));
    if (*item)
      return item;
  }
  return NULL;
}

static bool is_printable(uint32_t character) {
  // Controls, invisible marks that reorder or break a line, surrogates, and what XML forbids.
  static const uint32_t ranges[][2] = {{0, 0x1f},        {0x7f, 0x9f},     {0xad, 0xad},
                                       {0x61c, 0x61c},   {0x200b, 0x200f}, {0x2028, 0x202e},
                                       {0x2060, 0x206f}, {0xd800, 0xdfff}, {0xfeff, 0xfeff},
                                       {0xfff9, 0xfffb}, {0xfffe, 0xffff}, {0xe0000, 0xe007f}};
  for (size_t i = 0; i < sizeof ranges / sizeof *ranges && character >= ranges[i][0]; i++)
    if (character <= ranges[i][1])
      return false;
  return character <= 0x10ffff;
}

size_t text_printable_length(const char *text) {
  static const uint32_t least_of_length[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  if (*bytes < 0xc0 || *bytes >= 0xf8)
    return *bytes < 0x80 && is_printable(*bytes);
  size_t length = 2 + (*bytes >= 0xe0) + (*bytes >= 0xf0);
  uint32_t character = *bytes & 0x7fU >> length;
  for (size_t i = 1; i < length; i++) {
    if (bytes[i] >> 6 != 2)
      return 0;
    character = character << 6 | (bytes[i] & 0x3f);
  }
  return character >= least_of_length[length] && is_printable(character) ? length : 0;
}

void text_make_printable(char *text) {
  while (*text) {
    size_t length = text_printable_length(text);
    if (!length)
      *text++ = '?';
    text += length;
  }
}

bool text_to_number(const char *text, uint64_t *number) {
  if (!*text || text[strspn(text, DIGITS)])
    return false;
  errno = 0;
  *number = strtoull(text, NULL, 10);
  return errno == 0;
}

static bool parse_unit(const char *unit, int *shift) {
  static const char letters[] = "kmgtp";
  const char *letter = *unit ? strchr(letters, fold(*unit)) : NULL;
  *shift = letter ? 10 * (int)(letter - letters + 1) : 0;
  if (letter)
    unit += fold(unit[1]) == 'i' ? 2 : 1;
  return !*unit || (fold(*unit) == 'b' && !unit[1]);
}

bool text_to_bytes(const char *text, uint64_t *bytes) {
  // Not strtod, whose decimal point follows the locale. Both parts stay exact in a long double.
  long double digits = 0;
  long double divisor = 1;
  bool after_point = false;
  for (; (*text >= '0' && *text <= '9') || (*text == '.' && !after_point); text++) {
    if (*text == '.') {
      after_point = true;
      continue;
    }
    digits = digits * 10 + (*text - '0');
    divisor *= after_point ? 10 : 1;
  }
  int shift = 0;
  if (!parse_unit(text + strspn(text, BLANKS), &shift) || (after_point && shift == 0))
    return false;
  long double value = digits * (long double)(UINT64_C(1) << shift) / divisor;
  if (!(value >= 1 && value <= (long double)INT64_MAX))
    return false;
  *bytes = (uint64_t)value;
  return true;
}

static size_t smaller(size_t a, size_t b) {
  return a < b ? a : b;
}

static size_t edit_distance(const char *a, const char *b) {
  enum { LONGEST = 127 }; // above every name in the tables
  size_t length = strnlen(b, LONGEST);
  size_t row[LONGEST + 1];
  for (size_t j = 0; j <= length; j++)
    row[j] = j;
  for (size_t i = 0; i < LONGEST && a[i]; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replaced = diagonal + (fold(a[i]) != fold(b[j - 1]));
      diagonal = row[j];
      row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
    }
  }
  return row[length];
}

void nearest_name_offer(struct nearest_name *nearest, const char *name) {
  size_t distance = edit_distance(nearest->wanted, name);
  if (!nearest->best || distance < nearest->distance) {
    nearest->best = name;
    nearest->distance = distance;
  }
}
