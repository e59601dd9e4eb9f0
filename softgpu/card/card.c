#include "card.h"

#include "bundles.h"
#include "softgpu/api/query.h"
#include "softgpu/base/observer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// In the order of preference.
static const struct model models[] = {
    {"gfx90a", 0x740f, 104, 1, 4096, 64, 16, 8 << 10},  // Instinct MI210
    {"gfx942", 0x74a1, 304, 8, 8192, 128, 32, 4 << 10}, // Instinct MI300X
    {"gfx1030", 0x73bf, 80, 1, 256, 128, 16, 4 << 10},  // Radeon RX 6900 XT
    {"gfx1100", 0x744c, 96, 1, 384, 128, 32, 6 << 10},  // Radeon RX 7900 XTX
    {"gfx1101", 0x747e, 60, 1, 256, 128, 32, 4 << 10},  // Radeon RX 7800 XT
    {"gfx1102", 0x7480, 32, 1, 128, 128, 32, 2 << 10},  // Radeon RX 7600
    {"gfx1151", 0x1586, 40, 1, 256, 128, 32, 2 << 10},  // Radeon 8060S
};

// An Instinct card runs with each of two features on or off, and code may insist on either.
static const char *const feature_sets[] = {":sramecc+:xnack-", ":sramecc+:xnack+", ":sramecc-:xnack-",
                                           ":sramecc-:xnack+"};

enum {
  MODELS = sizeof models / sizeof *models,
  FEATURE_SETS = sizeof feature_sets / sizeof *feature_sets,
};

// The cards that are still possible, and what is known of the code.
struct choice {
  struct card cards[MODELS * FEATURE_SETS];
  size_t count;
  bool fits; // some bundle fits all of them
  char targets[TARGET_LIST_BYTES];
};

static bool is_processor(const char *target, const char *processor) {
  size_t length = strcspn(target, ": ");
  return length == strlen(processor) && strncmp(target, processor, length) == 0;
}

// The target ends at a space. A feature that it does not name may be on or off, and SPIR-V is compiled for
// whatever card there is.
static bool target_fits(const char *target, const struct card *card) {
  const char *generic = card->target ? card->target->generic_name : NULL;
  size_t length = strcspn(target, ": ");
  bool fits = (length == strcspn(card->isa, ":") && strncmp(target, card->isa, length) == 0) ||
              (generic && is_processor(target, generic)) || is_processor(target, "amdgcnspirv");
  for (const char *feature = target + length; fits && *feature == ':'; feature += length) {
    length = 1 + strcspn(feature + 1, ": ");
    fits = memmem(card->isa, strlen(card->isa), feature, length);
  }
  return fits;
}

static const char *next_target(const char *target) {
  target += strcspn(target, " ");
  return target + strspn(target, " ");
}

static bool bundle_fits(const char *targets, const struct card *card) {
  while (*targets && !target_fits(targets, card))
    targets = next_target(targets);
  return *targets;
}

static void add_to_list(char *list, size_t size, const char *target) {
  size_t length = strcspn(target, " "), used = strlen(list);
  for (const char *entry = list; *entry; entry = next_target(entry))
    if (strcspn(entry, ",") == length && strncmp(entry, target, length) == 0)
      return;
  snprintf(list + used, size - used, "%s%.*s", used ? ", " : "", (int)length, target);
}

// Keeps the cards that the bundle fits. One that fits none of them has no say.
static void narrow(const char *targets, void *context) {
  struct choice *choice = context;
  size_t kept = 0;
  for (size_t i = 0; i < choice->count; i++)
    if (bundle_fits(targets, &choice->cards[i]))
      choice->cards[kept++] = choice->cards[i];
  if (kept) {
    choice->count = kept;
    choice->fits = true;
  }
  for (; *targets; targets = next_target(targets))
    add_to_list(choice->targets, sizeof choice->targets, targets);
}

static struct card new_card(const struct model *model, const char *target, const char *features) {
  struct card card = {.model = model};
  snprintf(card.isa, sizeof card.isa, "%.*s%s", (int)strcspn(target, ","), target, features);
  card.target = is_processor(card.isa, model->processor) ? target_named(model->processor) : NULL;
  card.is_rdna = target[strlen("gfx")] == '1';
  card.reaches_host_memory = strstr(card.isa, ":xnack+");
  return card;
}

// A target that does not execute borrows the figures of the first model.
static void list_cards(struct choice *choice, const char *named) {
  *choice = (struct choice){0};
  for (const struct model *model = models; model < models + MODELS; model++) {
    bool has_features = !new_card(model, model->processor, "").is_rdna;
    for (size_t i = 0; i < (has_features ? FEATURE_SETS : 1); i++) {
      struct card card = new_card(model, model->processor, has_features ? feature_sets[i] : "");
      if (*named ? target_fits(named, &card) : card.target != NULL)
        choice->cards[choice->count++] = card;
    }
  }
  if (!choice->count)
    choice->cards[choice->count++] = new_card(models, named, "");
}

// HIP crashes on a launch for which it has no code. So a process whose code does not execute gets the card of
// that code, and runs as far as it can without kernels.
static struct card decide(const struct choice *choice, const struct settings *settings) {
  struct card card = choice->cards[0];
  const char *first = choice->targets;
  bool names_a_processor = strncmp(first, "gfx", strlen("gfx")) == 0 && first[strcspn(first, "-:,")] != '-';
  if (!*settings->isa && !choice->fits && names_a_processor)
    card = new_card(models, first, "");

  char *why = card.why_kernels_are_skipped;
  if (!settings->execute)
    snprintf(why, sizeof card.why_kernels_are_skipped, "SOFTHSA_EXECUTE is 0");
  else if (!card.target)
    snprintf(why, sizeof card.why_kernels_are_skipped, "the software GPU does not execute %s", card.isa);
  return card;
}

static void list_executed(char *list, size_t size) {
  *list = '\0';
  for (const struct model *model = models; model < models + MODELS; model++)
    if (target_named(model->processor))
      add_to_list(list, size, model->processor);
}

static struct card chosen;
static atomic_bool code_is_checked; // some fits the card, or the observer knows that none does

static void choose(void) {
  struct choice choice;
  settings_read();
  list_cards(&choice, settings.isa);
  bundles_visit_process(narrow, &choice);
  chosen = decide(&choice, &settings);
  code_is_checked = choice.fits && chosen.target;
  log_line("the card is %s", chosen.isa);
}

const struct card *card(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose);
  return &chosen;
}

void card_check_code(void) {
  struct choice choice = {.cards = {*card()}, .count = 1};
  if (code_is_checked || !settings.gpus)
    return;
  bundles_visit_process(narrow, &choice);
  bool runs = choice.fits && (chosen.target || !settings.execute);
  if (!*choice.targets || atomic_exchange(&code_is_checked, true) || runs)
    return;
  char executed[128], text[TARGET_LIST_BYTES + 320];
  list_executed(executed, sizeof executed);
  snprintf(text, sizeof text, "the program has kernels for %s, but the software GPU %s%s%sexecutes %s",
           choice.targets, choice.fits ? "" : "is a ", choice.fits ? "" : chosen.isa,
           choice.fits ? "" : "; it ", executed);
  if (!observer_takes(&(struct softhsa_event){.kind = SOFTHSA_NO_CODE, .text = text}))
    print_line("%s", text);
}

void softhsa_ask(const void *bundles, size_t size, struct softhsa_answer *answer) {
  struct settings asked;
  *answer = (struct softhsa_answer){0};
  if (!settings_parse(&asked, answer->problem, sizeof answer->problem))
    return;
  struct choice choice;
  list_cards(&choice, asked.isa);
  bundles_visit_section(bundles, size, narrow, &choice);
  struct card card = decide(&choice, &asked);
  snprintf(answer->target, sizeof answer->target, "%s", card.isa);
  snprintf(answer->skipped, sizeof answer->skipped, "%s", card.why_kernels_are_skipped);
  snprintf(answer->has, sizeof answer->has, "%s", choice.targets);
  list_executed(answer->executes, sizeof answer->executes);
  answer->fits = choice.fits || (!*asked.isa && !card.target);
}
