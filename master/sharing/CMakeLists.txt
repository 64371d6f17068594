rt_library(rt_sharing LINKS rt_proto)
