// sd-bus, for the daemon. The library does not depend on it.
#pragma once

#if !__has_include(<systemd/sd-bus.h>)
#error "keyfobd needs sd-bus: sudo apt-get install libsystemd-dev"
#endif

#include <systemd/sd-bus.h>

/// Starts to connect to the message bus at `address`, without waiting for it. Returns a negative errno on failure.
int keyfob_bus_open(const char *address, sd_bus **bus);
