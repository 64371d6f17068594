add_subdirectory(crypto)

# msgpack-c is "msgpack-c" to pkg-config from version 6 on.
pkg_search_module(msgpack REQUIRED QUIET IMPORTED_TARGET GLOBAL msgpack-c msgpack)
rt_library(rt_proto_core FOLDERS bundle encoding loop messages net
           LINKS rt_scene PkgConfig::msgpack PACKAGES libuv libzstd libdeflate)
target_include_directories(rt_proto_core SYSTEM PUBLIC ${openssl_INCLUDE_DIRS})

# For all but rtctl, which has rt_crypto_loaded.
add_library(rt_proto INTERFACE)
target_link_libraries(rt_proto INTERFACE rt_proto_core rt_crypto_linked)
