rt_library(rt_cli LINKS rt_base)
