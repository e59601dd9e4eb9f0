#pragma once

#include "cli/analysis/judge/incident.h"

// All zero is the default: text on stderr, and no gate. The strings must outlive the report.
struct report_options {
  const char *json; // files to write
  const char *junit;
  const char *sarif;
  const char *suppressions; // files to read
  const char *baseline;
  const char *sysroot;     // searched for the binaries before their recorded paths
  const char *source_root; // SARIF paths are relative to it; by default the current folder
  const char *skip_frames; // comma-separated globs of functions or files that only hand a failure on
  bool gen_suppressions;
  bool explain;
  bool allow_gaps;
  int error_exitcode;    // 0 for no gate
  enum severity fail_on; // the least severe finding that fails the gate
};
