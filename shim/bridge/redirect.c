// libhiperr-redirect.so, an LD_AUDIT library: the loader asks it about every name that it is about to look
// for, ahead of any RPATH. It calls no libc function, so that no second C library comes with it.
//
// HIPERR_RUNTIME has a line START=PATH for each library whose name starts so, or is just that if START
// ends with a $. The first is HIP's.
#include <link.h>
#include <linux/limits.h>
#include <stdbool.h>

#include "common/settings.h"
#include "shim/bridge/releases.h"
#include "shim/bridge/soname.h"
#include "shim/loader/elf_object.h"

#define EXPORTED __attribute__((visibility("default")))

enum { MAX_REDIRECTIONS = 16 };

static struct redirection {
  const char *start;
  char *path;
  const struct link_map *loaded;
} redirections[MAX_REDIRECTIONS];
static struct redirection *const hip = redirections;

static struct releases unpublished;
static struct releases *releases = &unpublished;

// What follows the prefix, or NULL if the text does not start with it.
static const char *after(const char *prefix, const char *text) {
  while (*prefix && *prefix == *text)
    prefix++, text++;
  return *prefix ? NULL : text;
}

static bool are_equal(const char *one, const char *other) {
  while (*one && *one == *other)
    one++, other++;
  return *one == *other;
}

static const char *file_name(const char *path) {
  const char *name = path;
  for (; *path; path++)
    name = *path == '/' ? path + 1 : name;
  return name;
}

// A copy, as some programs overwrite their environment.
static void read_redirections(const char *value) {
  static char text[SETTING_MAX_TEXT];
  struct redirection *current = redirections;
  for (char *at = text; *value && at < text + sizeof text - 1; at++, value++) {
    current->start = current->start ? current->start : at;
    if (*value == '=' && !current->path)
      current->path = at + 1;
    else if (*value != '\n')
      *at = *value;
    else if (++current == redirections + MAX_REDIRECTIONS)
      return;
  }
}

__attribute__((constructor)) static void read_environment(int count, char **arguments, char **environment) {
  (void)count, (void)arguments;
  for (; *environment && !hip->start; environment++)
    if (after("HIPERR_RUNTIME=", *environment))
      read_redirections(after("HIPERR_RUNTIME=", *environment));
}

static bool is_named_by(const char *start, const char *name) {
  const char *rest = after(name, start);
  return after(start, name) || (rest && are_equal(rest, "$"));
}

static struct redirection *redirection_of(const char *name) {
  for (struct redirection *row = redirections; row < redirections + MAX_REDIRECTIONS && row->path; row++)
    if (is_named_by(row->start, file_name(name)))
      return row;
  return NULL;
}

// The bit of the release that a name such as libamdhip64.so.6.4 stands for; 0 if it has no number.
static uint32_t release_of(const char *name) {
  if (redirection_of(name) != hip)
    return 0;
  name = file_name(name);
  while (*name && !after(".so.", name))
    name++;
  unsigned major = 0;
  for (name += *name ? sizeof ".so" : 0; *name >= '0' && *name <= '9' && major < 32; name++)
    major = 10 * major + (unsigned)(*name - '0');
  return major > 0 && major < 32 ? UINT32_C(1) << major : 0;
}

// Where a path has no number, the file that it leads to has one.
static uint32_t release_asked_by(const char *name) {
  char soname[SONAME_SIZE];
  bool must_look = redirection_of(name) == hip && !release_of(name) && file_name(name) != name;
  return release_of(must_look && soname_of_file(name, soname) ? soname : name);
}

// Python wheels need plain libamdhip64.so, and bring it along in the same folder.
static uint32_t release_needed_by(const struct link_map *map, const char *name) {
  if (redirection_of(name) != hip || release_of(name) || file_name(name) != name)
    return release_asked_by(name);
  static char path[PATH_MAX]; // the loader's lock is held
  char *end = path;
  for (const char *from = map->l_name; from < file_name(map->l_name) && end < path + PATH_MAX - 1;)
    *end++ = *from++;
  while (*name && end < path + PATH_MAX - 1)
    *end++ = *name++;
  *end = '\0';
  return release_asked_by(path);
}

EXPORTED unsigned la_version(unsigned version) {
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned stage) {
  (void)cookie;
  struct redirection *row = redirection_of(name);
  if (!row || stage != LA_SER_ORIG)
    return row ? row->path : (char *)name;
  bool is_path = file_name(name) != name;
  if (is_path && row != hip)
    return (char *)name; // someone's choice, such as the software GPU
  releases->asked_for |= release_asked_by(name);
  // Replaced here, a library gets its true $ORIGIN. But one that is loaded already would not learn its
  // further name, which the check of symbol versions needs; so it is offered at the first place of the
  // search.
  return row->loaded && !is_path ? (char *)name : row->path;
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie) {
  (void)cookie;
  struct elf_object object = {map->l_addr, map->l_ld};
  struct releases *published = namespace == LM_ID_BASE ? elf_address(object, RELEASES_SYMBOL) : NULL;
  if (published && releases == &unpublished) {
    published->asked_for = releases->asked_for;
    published->loaded = releases->loaded;
    releases = published;
  }

  for (struct redirection *row = redirections; row < redirections + MAX_REDIRECTIONS && row->path; row++)
    if (are_equal(row->path, map->l_name))
      row->loaded = map;
  // A soname that is loaded already is not searched for, so the needed names are read too.
  for (const Elf64_Dyn *entry = object.dynamic; entry && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED)
      releases->asked_for |= release_needed_by(map, elf_string(object, entry->d_un.d_val));
    else if (entry->d_tag == DT_SONAME && map == hip->loaded)
      releases->loaded = release_of(elf_string(object, entry->d_un.d_val));
  return 0;
}

// A cookie starts as the address of its link map.
EXPORTED unsigned la_objclose(uintptr_t *cookie) {
  for (struct redirection *row = redirections; row < redirections + MAX_REDIRECTIONS; row++)
    if (row->loaded == (const struct link_map *)*cookie)
      row->loaded = NULL;
  return 0;
}
