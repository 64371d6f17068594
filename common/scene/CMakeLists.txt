rt_library(rt_scene LINKS rt_base rt_math)
