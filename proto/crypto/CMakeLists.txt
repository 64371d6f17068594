# The two ways to the table of crypto.h. A program has one of them.
set(sources openssl/table.c openssl/tls.c)
rt_module(openssl SOURCES ${sources} ../../common/base/error.c PACKAGES openssl)

add_library(rt_crypto_loaded STATIC loaded.c)
target_link_libraries(rt_crypto_loaded PUBLIC rt_base)
add_dependencies(rt_crypto_loaded module_openssl)

add_library(rt_crypto_linked STATIC linked.c ${sources})
target_link_libraries(rt_crypto_linked PUBLIC rt_base PkgConfig::openssl)
