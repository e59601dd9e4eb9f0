#include "shim/output/gpu_notes.h"

#include "common/model.h"
#include "shim/loader/modules.h"
#include "shim/loader/platform_calls.h"
#include "shim/output/notice.h"
#include "shim/records/own_file.h"

bool gpu_is_missing(int error) {
  static _Atomic bool has_asked, is_missing;
  bool says_so = error == ERROR_NO_DEVICE || error == ERROR_NO_DRIVER;
  if (is_missing || (has_asked && !says_so) || !own_file())
    return is_missing;
  if (says_so || platform_lacks_gpu()) {
    is_missing = true;
    notice(CAUSE_NO_GPU, "no GPU was found");
  }
  has_asked = true;
  return is_missing;
}

void gpu_note_skipped_kernels(void) {
  const char *(*why)(void) = modules_find_export("softhsa_why_kernels_are_skipped");
  const char *reason = why ? why() : NULL;
  if (reason)
    notice(CAUSE_KERNELS_SKIPPED, "the bodies of kernels were skipped, as %s", reason);
}
