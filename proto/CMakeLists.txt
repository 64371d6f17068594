rt_library(rt_proto FOLDERS bundle encoding messages net
           LINKS rt_scene PACKAGES libuv openssl msgpack libzstd libdeflate)
