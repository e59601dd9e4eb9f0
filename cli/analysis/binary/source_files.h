// The text of the source files that binaries and scripts name. Each file is read once.
#pragma once

// Folders in which to look first: for absolute paths, and for relative ones. Either may be NULL.
void source_files_look_in(const char *sysroot, const char *source_root);

// Without its line end, and kept for ever. NULL if the file is NULL, not at hand, or has no such line.
const char *source_files_line(const char *file, int line);
