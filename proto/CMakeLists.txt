rt_library(rt_proto LINKS rt_scene PACKAGES libuv openssl msgpack libzstd libdeflate)
