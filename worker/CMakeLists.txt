rt_library(rt_worker LINKS rt_proto rt_render)
rt_program(rtworker rt_worker)
