/* proto/crypto/openssl/tls.h: the TLS part of the table. */
#pragma once

#include "proto/crypto/crypto.h"

extern const struct tls_functions TLS_FUNCTIONS;
