rt_library(rt_worker FOLDERS cache link tracer LINKS rt_proto rt_render)
rt_program(rtworker rt_worker rt_cli)
