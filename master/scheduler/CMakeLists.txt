rt_library(rt_scheduler LINKS rt_scene)
