/* master/status/api.h: the JSON routes. The master makes the JSON, so that rtctl prints the same. */
#pragma once

#include "master/status/exchange.h"

/* Passes the exchange's request on as it is. */
void api_serve(struct exchange *exchange);
/* Reads ?offset= and ?limit= first. */
void api_serve_page(struct exchange *exchange);
void api_serve_jobs(struct exchange *exchange);
void api_serve_priority(struct exchange *exchange);
void api_serve_throughput(struct exchange *exchange);
