/* master/status/routes.h: from a request to the function that answers it. */
#pragma once

#include "master/status/exchange.h"

/* From the headers alone: sets the exchange's serve, or else answers with a refusal. The path is still escaped.
 * Returns the longest body that the route reads. */
size_t routes_admit(struct exchange *exchange, const char *method, const char *path);
