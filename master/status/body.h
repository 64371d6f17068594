/* master/status/body.h: a request's body, which is gathered in memory, within bounds, before its route is served. */
#pragma once

#include "master/status/exchange.h"

/* From the headers. bytes_max is 0 for a route that reads no body. False if the answer must be sent at once, with the
 * body unread. A request that has been refused already has its body thrown away, or its client might not hear why. */
bool body_expect(struct exchange *exchange, size_t bytes_max);
/* False if it is longer than was expected. */
bool body_take(struct exchange *exchange, const char *data, size_t size);
