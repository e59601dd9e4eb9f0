// What the launcher asks the software GPU, without starting it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct softhsa_answer {
  char problem[256];  // what is wrong with a SOFTHSA_ variable; if this is not empty, the rest is
  char target[64];    // the card that a process with this code would get
  char skipped[128];  // why kernel bodies would be skipped; empty if they execute
  char has[512];      // the targets of the code, with commas; empty if none was found
  char executes[128]; // the targets that the software GPU executes, with commas
  bool fits;          // whether HIP can load some of the code on that card
};

// `bundles` is a file's .hip_fatbin section, or NULL. It reads the environment on each call.
void softhsa_ask(const void *bundles, size_t size, struct softhsa_answer *answer);
