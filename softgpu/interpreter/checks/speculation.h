// A compiler turns `if (first && shared == 0)` into a load in every lane, and joins the two conditions
// afterwards. Such a load must not race in the lanes that ignore it. So its value is followed through
// straight code, and where another lane mask decides which lanes use it, the read counts from there on, and
// only in those lanes.
#pragma once

#include "../translation.h"

// Before the instruction at hand is translated, where races are looked for.
void follow_lds_reads(struct translation *translation);
