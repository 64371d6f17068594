/* master/status/submissions.h: the routes that take files and make jobs of them. */
#pragma once

#include "master/status/exchange.h"

void submissions_serve_limits(struct exchange *exchange);
void submissions_serve_list(struct exchange *exchange);
void submissions_serve_upload(struct exchange *exchange);
void submissions_serve_piece(struct exchange *exchange);
void submissions_serve_job(struct exchange *exchange);
void submissions_serve_check(struct exchange *exchange);
void submissions_serve_source(struct exchange *exchange);
