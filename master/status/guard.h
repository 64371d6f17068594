/* master/status/guard.h: who may use the status port. */
#pragma once

#include "master/status/exchange.h"

/* Keeps the machine's other users out of a farm with no key. False if it has answered with a refusal. */
bool guard_check_user(struct exchange *exchange);
/* Keeps other sites' pages out, by Host and Origin. False if it has answered with a refusal. */
bool guard_check_site(struct exchange *exchange);
/* Whether the request holds the token, as a bearer header or the login cookie, or the farm needs none. */
bool guard_is_authorised(const struct exchange *exchange);
/* The login link: trades ?token= for the cookie, and redirects so that the token leaves the address bar. */
void guard_serve_login(struct exchange *exchange);
void guard_serve_logout(struct exchange *exchange);
