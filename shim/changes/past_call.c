#include "shim/changes/past_call.h"

#include "shim/output/sites.h"
#include "shim/records/own_file.h"

struct past_call past_call_of(const struct call *call) {
  const struct record_file *file = own_file();
  return (struct past_call){call_caller(call), file ? recorder_site(call) : 0, file};
}

uint32_t past_call_site(struct past_call past) {
  return past.site && past.file == own_file() ? past.site : recorder_site_of_caller(past.caller);
}
