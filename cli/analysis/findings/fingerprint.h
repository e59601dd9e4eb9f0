// Names a finding in a way that survives a rebuild and moved lines. Users store these: they can never change.
#pragma once

#include "cli/analysis/findings/finding.h"

// `findings` is sorted by finding_table_sorted.
void fingerprints_assign(const GPtrArray *findings);

// The SOURCE part, for two lines, of which the second may be NULL. 0 if their text is not at hand.
uint32_t fingerprint_source(const struct frame *one, const struct frame *other);

// "NAMES-SOURCE-ORDINAL", interned.
const char *fingerprint_text(struct fingerprint fingerprint);
// Its names and its source; 0 for a part that the text lacks.
struct fingerprint fingerprint_parse(const char *text);
