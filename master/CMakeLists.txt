add_subdirectory(scheduler)
add_subdirectory(sharing)
add_subdirectory(store)
add_subdirectory(status)
rt_library(rt_master FOLDERS core jobs frames finish peers api clients uploads
           LINKS rt_cli rt_scheduler rt_sharing rt_store rt_denoise)
rt_program(rtmaster rt_status rt_cli)
