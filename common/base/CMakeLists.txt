rt_library(rt_base LINKS Threads::Threads m ${CMAKE_DL_LIBS})
