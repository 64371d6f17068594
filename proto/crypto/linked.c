#include "proto/crypto/crypto.h"

extern const struct crypto_library rt_module;

bool crypto_load(struct rt_error *err)
{
    (void)err;
    return true;
}

const struct crypto_library *crypto_library(void)
{
    return &rt_module;
}
