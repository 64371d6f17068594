rt_library(rt_base LINKS Threads::Threads m)
