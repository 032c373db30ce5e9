#pragma once

#if !__has_include(<tss2/tss2_esys.h>)
#error "keyfobd needs tpm2-tss: sudo apt-get install libtss2-dev"
#endif

#include <malloc.h>
#include <stdbool.h>
#include <tss2/tss2_esys.h>
#include <tss2/tss2_mu.h>
#include <tss2/tss2_rc.h>
#include <tss2/tss2_tctildr.h>

/// tpm2-tss logs secrets at its debug levels, and only a variable controls that.
bool keyfob_silence_tss(void);

// Swift does not import macros that are sums inside casts.
static const TSS2_RC keyfob_rc_auth_fail = TPM2_RC_AUTH_FAIL;
static const TSS2_RC keyfob_rc_bad_auth = TPM2_RC_BAD_AUTH;
static const TSS2_RC keyfob_rc_ecc_point = TPM2_RC_ECC_POINT;
static const TSS2_RC keyfob_rc_hierarchy = TPM2_RC_HIERARCHY;
static const TSS2_RC keyfob_rc_lockout = TPM2_RC_LOCKOUT;
static const TSS2_RC keyfob_rc_object_memory = TPM2_RC_OBJECT_MEMORY;
static const TSS2_RC keyfob_rc_session_memory = TPM2_RC_SESSION_MEMORY;
static const TSS2_RC keyfob_rc_layer_mask = TSS2_RC_LAYER_MASK;
static const TSS2_RC keyfob_rc_tcti_layer = TSS2_TCTI_RC_LAYER;
static const TPM2_PT keyfob_pt_lockout_interval = TPM2_PT_LOCKOUT_INTERVAL;
