/* master/status/download.h: the route that answers with a job's archive, as fast as the client reads it. */
#pragma once

#include "master/status/exchange.h"

void download_serve_archive(struct exchange *exchange);
