// The loader's list of objects, also in a child that was forked while another thread had it locked.
#pragma once

#include <link.h>
#include <stdbool.h>

typedef int object_visitor(struct dl_phdr_info *info, size_t size, void *context);

// As dl_iterate_phdr. Not under process_lock.
int object_list_visit(object_visitor *visit, void *context);

// True in a forked child until it has loaded or unloaded something. Opening or closing an object could hang.
bool object_list_may_be_locked(void);

void object_list_begin_child(void);
