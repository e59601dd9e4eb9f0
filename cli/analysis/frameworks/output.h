// Reads the outcomes of tests from what their frameworks print. Result files would need the user's own
// options changed, and a program that crashes writes none.
#pragma once

#include "cli/analysis/frameworks/results/outcomes.h"

// These take the next piece of a command's stdout and stderr.
void outcomes_feed(struct outcomes *outcomes, const char *bytes, size_t size);
void outcomes_feed_stderr(struct outcomes *outcomes, const char *bytes, size_t size);

// Once the command has ended, and before it runs again: CTest keeps a log, which its next run replaces.
void outcomes_finish(struct outcomes *outcomes);
