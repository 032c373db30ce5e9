#include "CKeyfobTPM.h"

#include <stdlib.h>

// tpm2-tss logs secrets at its debug levels, and only this variable controls it. Setting a variable is safe only
// before there are threads, which is earlier than Swift code can run.
__attribute__((constructor)) static void silence_tss(void) { setenv("TSS2_LOG", "all+none", 1); }
