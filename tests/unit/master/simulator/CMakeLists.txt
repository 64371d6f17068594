rt_library(rt_simulator LINKS rt_scheduler rt_sharing)
