/* master/status/routes.h: from a request to the function that answers it. */
#pragma once

#include "master/status/exchange.h"

/* The path is still escaped. */
void routes_serve(struct exchange *exchange, const char *method, const char *path);
