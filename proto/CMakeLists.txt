# msgpack-c is "msgpack-c" to pkg-config from version 6 on.
pkg_search_module(msgpack REQUIRED QUIET IMPORTED_TARGET GLOBAL msgpack-c msgpack)
rt_library(rt_proto FOLDERS bundle encoding loop messages net
           LINKS rt_scene PkgConfig::msgpack PACKAGES libuv openssl libzstd libdeflate)
