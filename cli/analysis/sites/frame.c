#include "cli/analysis/sites/frame.h"

#include "cli/analysis/binary/source_files.h"
#include "cli/analysis/frameworks/tests.h"
#include "cli/text.h"

#include <inttypes.h>
#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool holds_any(const char *folder, const char *const *names) {
  for (; *names; names++) {
    g_autofree char *path = g_build_filename(folder, *names, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return true;
  }
  return false;
}

// A folder that packages are installed into: the system's, or one that bears the mark of a package manager.
static bool is_prefix(const char *folder) {
  return g_regex_match_simple("^/(usr(/local)?|opt/rocm[-.\\d]*)?$", folder, G_REGEX_RAW, 0) ||
         holds_any(folder,
                   LIST("conda-meta", "pyvenv.cfg", "bin/python3", ".spack", ".info/version", "share/doc"));
}

static bool lies_in_an_installation(const char *path) {
  if (g_regex_match_simple("/((site|dist)-packages|lib(64)?/python3\\.\\d+t?)/|^<frozen ", path, G_REGEX_RAW,
                           0))
    return true;
  g_autofree char *folder = g_strdup(path);
  for (char *slash; g_path_is_absolute(folder) && (slash = strrchr(folder, '/'));) {
    *slash = '\0';
    if (g_strv_contains(LIST("lib", "lib64", "libexec", "bin", "include"), slash + 1) &&
        is_prefix(*folder ? folder : "/"))
      return true;
  }
  return false;
}

// Whole names, as an #include gives them.
static bool is_runtime_header(const char *file) {
  return g_regex_match_simple("(^|/)(hip/(hip_runtime(_api)?|hip_ext|(amd|nvidia)_detail/\\w+)|"
                              "cuda_runtime(_api)?|include/crt/\\w+)\\.h$",
                              file, G_REGEX_RAW, 0);
}

static enum frame_owner owner_of_file(const char *file) {
  return is_runtime_header(file)         ? FRAME_OF_RUNTIME
         : lies_in_an_installation(file) ? FRAME_OF_INSTALLED_LIBRARY
                                         : FRAME_OF_USER;
}

static bool exports_any(const struct binary *binary, const char *const *names) {
  g_autoptr(GHashTable) exports = binary_symbols(binary, SYMBOLS_EXPORTED);
  while (*names && !g_hash_table_contains(exports, *names))
    names++;
  return *names;
}

// A module that is not at hand has only its file's name to tell what it is.
static enum frame_owner owner_of_module(const char *path, const struct binary *binary) {
  const char *name = binary && binary_soname(binary) ? binary_soname(binary) : file_name(path);
  if (g_regex_match_simple("^lib(c|pthread|stdc\\+\\+|c\\+\\+)(\\.so[.\\d]*|-2\\.\\d+\\.so)$", name,
                           G_REGEX_RAW, 0))
    return FRAME_OF_SYSTEM;
  if (binary
          ? exports_any(binary, LIST("ffi_call", "PyInit__ctypes", "PyInit__cffi_backend", "Py_Initialize"))
          : g_regex_match_simple("^(libffi[-.]|_ctypes\\.|_cffi_backend\\.|(lib)?python3[.\\d]*(so|$))", name,
                                 G_REGEX_RAW, 0))
    return FRAME_OF_BINDING;
  return lies_in_an_installation(path) ? FRAME_OF_INSTALLED_LIBRARY : FRAME_OF_USER;
}

// A report asks about few files, but very often. `binary` is NULL for a source file, and for a missing
// module.
static enum frame_owner cached_owner(const char *path, bool is_module, const struct binary *binary) {
  static GHashTable *owners;
  if (!owners)
    owners = g_hash_table_new(NULL, NULL);
  const void *key = binary ? (const void *)binary : path;
  void *owner = NULL;
  if (!g_hash_table_lookup_extended(owners, key, NULL, &owner))
    g_hash_table_insert(owners, (void *)key,
                        owner =
                            GINT_TO_POINTER(is_module ? owner_of_module(path, binary) : owner_of_file(path)));
  return GPOINTER_TO_INT(owner);
}

static enum frame_owner owner_of_code(const struct frame *frame, const struct binary *binary) {
  const char *function = frame->function ? frame->function : "";
  if (!frame->module && !frame->file)
    return FRAME_OF_BINDING;
  if (strstr(function, "__device_stub_"))
    return FRAME_OF_RUNTIME;
  if (g_str_has_prefix(function, "std::") || g_str_has_prefix(function, "__gnu_cxx::") ||
      g_str_equal(function, "_start"))
    return FRAME_OF_SYSTEM;
  if (is_framework_function(frame->function))
    return FRAME_OF_TEST_FRAMEWORK;
  enum frame_owner of_file = frame->file ? cached_owner(frame->file, false, NULL) : FRAME_OF_USER;
  enum frame_owner of_module = frame->module ? cached_owner(frame->module, true, binary) : FRAME_OF_USER;
  if (of_module == FRAME_OF_SYSTEM)
    return of_module;
  // Whoever has a line's source can change it, wherever its binary was installed.
  return of_file != FRAME_OF_USER || of_module == FRAME_OF_USER || source_files_line(frame->file, frame->line)
             ? of_file
             : of_module;
}

static const char *place_of(const struct frame *frame) {
  if (frame->file && frame->line)
    return intern_printf("%s:%d", file_name(frame->file), frame->line);
  if (frame->module)
    return intern_printf("%s+0x%" PRIx64, file_name(frame->module), frame->offset);
  return intern(frame->file ? file_name(frame->file) : "unknown code");
}

struct frame frame_of_code(const struct source_position *position, const char *module,
                           const struct binary *binary, uint64_t offset) {
  struct frame frame = {position->function, position->file, MAX(position->line, 0), .module = module,
                        .offset = offset};
  frame.owner = owner_of_code(&frame, binary);
  frame.place = place_of(&frame);
  return frame;
}

struct frame frame_of_script(const char *function, const char *file, int line) {
  struct frame frame = {function, file, .line = MAX(line, 0)};
  frame.owner = is_framework_script(file) ? FRAME_OF_TEST_FRAMEWORK : cached_owner(file, false, NULL);
  frame.place = place_of(&frame);
  return frame;
}

GArray *frames_in_code_object(const char *path, uint64_t address) {
  static GHashTable *opened; // by interned path, a struct symbols
  if (!opened)
    opened = g_hash_table_new(NULL, NULL);
  path = intern(path);
  struct symbols *symbols = g_hash_table_lookup(opened, path);
  struct binary *binary = symbols ? NULL : binary_open(path);
  if (binary)
    g_hash_table_insert(opened, (void *)path, symbols = symbols_new(binary));
  g_autoptr(GArray) positions = symbols ? symbols_look_up(symbols, address) : NULL;
  GArray *frames = g_array_new(false, false, sizeof(struct frame));
  for (guint i = 0; i < (positions ? positions->len : 1); i++) {
    struct source_position position =
        positions ? g_array_index(positions, struct source_position, i) : (struct source_position){0};
    struct frame frame = frame_of_code(&position, path, NULL, address);
    g_array_append_val(frames, frame);
  }
  return frames;
}
