add_executable(bench_pose pose.c)
target_link_libraries(bench_pose PRIVATE rt_render)
