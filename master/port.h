/* master/port.h: the farm port: who gets in, and as what. Loop thread only. */
#pragma once

#include "master/core/state.h"

/* Its sockets run on a thread for every two cores. */
bool port_open(struct master *master, struct rt_error *err);
/* Pings quiet peers, and ends connections that have timed out. */
void port_tick(struct master *master);
/* Dismisses every peer too. */
void port_close(struct master *master);
