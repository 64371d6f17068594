/* master/status/metrics.h: /metrics, in Prometheus' text format. No series is per job or per worker, so their number
 * stays fixed however large the farm is. */
#pragma once

#include "master/status/exchange.h"

void metrics_serve(struct exchange *exchange);
