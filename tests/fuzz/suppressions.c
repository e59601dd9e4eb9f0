// Parses arbitrary bytes as a suppression file, and matches its lines against a finding.
#include "cli/analysis/findings/suppressions.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GError) error = NULL;
  struct suppressions *suppressions = suppressions_parse("input", (const char *)data, size, &error);
  if (!suppressions) {
    g_assert(g_str_has_prefix(error->message, "input:") && g_utf8_validate(error->message, -1, NULL));
    g_assert(!strpbrk(error->message, "\n\r\033"));
    return 0;
  }
  struct frame frame = {
      .function = "ns::sort<...>", .file = "/src/\xff\n.hip", .module = "/lib/é.so", .place = "sort.hip:41"};
  struct site site = {
      .call = "hipMalloc", .test = "Sort.Large", .frame_count = 1, .frames = &frame, .handler = &frame};
  for (enum kind kind = 0; kind < KIND_COUNT; kind++)
    suppressions_match(suppressions,
                       &(struct incident){.kind = kind, .subject = &site, .origin = &site, .reader = &site});
  suppressions_free(suppressions);
  return 0;
}
