// AddressSanitizer refuses to start behind another preload. This serves a program that sets its own
// ASAN_OPTIONS too. It hides no other defaults: the program's come before it, and any library's after the
// sanitizer's own.
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
  return "verify_asan_link_order=0";
}
