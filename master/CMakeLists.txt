add_subdirectory(scheduler)
add_subdirectory(store)
add_subdirectory(status)
rt_library(rt_master LINKS rt_scheduler rt_store rt_image)
