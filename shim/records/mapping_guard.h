// A write to a mapped file raises SIGBUS if the file has been cut short, or its disk is full or gone. The
// guard lets the program go on: the write lands in ordinary memory, and the launcher hears that records were
// lost. Any other SIGBUS goes where it would have gone.
#pragma once

#include <stddef.h>

// Not under process_lock.
void mapping_guard_install(void);

void mapping_guard_add(void *start, size_t size);
