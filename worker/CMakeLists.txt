rt_library(rt_worker LINKS rt_proto rt_render)
