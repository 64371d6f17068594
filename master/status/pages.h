/* master/status/pages.h: serves the embedded files. */
#pragma once

#include "master/status/exchange.h"

void pages_serve_dashboard(struct exchange *exchange);
/* The file that the path names. */
void pages_serve_asset(struct exchange *exchange);
void pages_serve_openapi(struct exchange *exchange);
void pages_serve_blender_addon(struct exchange *exchange);
/* 401, with a form that asks for the token. */
void pages_serve_login(struct exchange *exchange, bool token_was_wrong);
