// The observer that softhsa_observe has set, if any. The caller must not hold the monitor's lock.
#pragma once

#include "softgpu/api/observer.h"

extern const struct softhsa_observer *_Atomic observer;

static inline softhsa_mark observer_marks_launch(void) {
  return observer ? observer->mark_launch() : 0;
}

static inline bool observer_takes(const struct softhsa_event *event) {
  return observer && observer->take_event(event);
}
