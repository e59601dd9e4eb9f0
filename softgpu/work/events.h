// Turns what the interpreter finds into events for the observer, or into lines on stderr.
#pragma once

#include "softgpu/memory/accesses.h"
#include "softgpu/memory/code_objects.h"

// One launch of a kernel.
struct dispatch {
  const struct kernel *kernel;
  softhsa_mark mark;
  struct accessor accessor;
  uint32_t blocks[3], threads[3];

  // The places at which its checks have found something: a tsearch tree, and a list with the newest first.
  void *place_tree;
  struct place *places;
  size_t place_count;
};

// All need the monitor's lock, and those that tell release it meanwhile. The code objects that the launch has
// reached must still be loaded.

// Counts a finding of the checks. Each place is told of once by events_tell_new, and events_tell_rest then
// adds what has been counted since.
void events_count(struct dispatch *dispatch, const struct kernel_fault *finding);
void events_tell_new(struct dispatch *dispatch);
void events_tell_rest(struct dispatch *dispatch);
void events_tell_fault(const struct dispatch *dispatch, const struct kernel_fault *fault);

void events_forget(struct dispatch *dispatch);
