// The record file of this process, which it creates when it first needs it.
#pragma once

#include "shim/records/record_file.h"

// NULL without HIPERR_RECORD_DIR, or if the file cannot be created. Not under process_lock.
struct record_file *own_file(void);

// Notes that the process is ending itself, if it has a file. Safe in a signal handler.
void own_file_note_exit(int status);

// Says once why an entry could not be appended.
void own_file_complain(struct record_file *file, int error);
