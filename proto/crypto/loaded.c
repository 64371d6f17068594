#include "proto/crypto/crypto.h"

#include "common/base/module.h"

#include <assert.h>

static const struct crypto_library *library;

bool crypto_load(struct rt_error *err)
{
    return library || (library = rt_module_load("openssl", err));
}

const struct crypto_library *crypto_library(void)
{
    assert(library);
    return library;
}
