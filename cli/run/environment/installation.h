// hiperr's own libraries. They are found from the executable, so that the tree can be moved.
#pragma once

#include "cli/analysis/binary/binary.h"

enum part { PART_HIP, PART_NVIDIA, PART_SOFT_GPU, PART_HIPRTC, PART_REDIRECT, PART_COUNT };

// The caller frees these.
char *own_executable(void);
char *part_path(enum part part);

// Why the loader would skip the library at `path`, with no more than a warning; NULL if it is sound.
const char *part_defect(const char *path);

// Whether a program, NULL for a script, gets PART_HIP or PART_NVIDIA preloaded.
bool part_suits(enum part part, const struct binary *program);
