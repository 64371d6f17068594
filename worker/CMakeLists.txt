rt_library(rt_worker FOLDERS cache fetch leases link sharing tracer LINKS rt_proto rt_render rt_denoise)
rt_program(rtworker rt_worker rt_cli)
