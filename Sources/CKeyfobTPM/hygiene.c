#include "CKeyfobTPM.h"

#include <stdlib.h>
#include <string.h>

// tpm2-tss logs secrets at its debug levels, and only this variable controls it. Setting a variable is safe only
// before there are threads, which is earlier than Swift code can run.
__attribute__((constructor)) static void silence_tss(void) { setenv("TSS2_LOG", "all+none", 1); }

__attribute__((noinline)) void keyfob_wipe_stack(void) {
  char frames[128 * 1024];
  explicit_bzero(frames, sizeof frames);
}
