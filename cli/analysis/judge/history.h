#pragma once

#include "cli/analysis/judge/judge.h"

#define history_observer judge
static inline void history_judge(const struct record_file *file, struct judge *judge) {
  judge->file = file;
  judge_process(judge);
}
