/* master/port.h: the farm port: who gets in, and as what. Loop thread only. */
#pragma once

#include "master/core/state.h"

/* For a listener whose context is the master's stranger. */
extern const struct connection_events port_events;

/* Pings quiet peers, and ends connections that have timed out. */
void port_tick(struct master *master);
void port_dismiss_all(struct master *master);
