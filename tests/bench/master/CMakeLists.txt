add_executable(bench_load_workers load_workers.c)
target_link_libraries(bench_load_workers PRIVATE rt_proto rt_cli)

add_executable(bench_scale scale.c recording.c)
target_link_libraries(bench_scale PRIVATE rt_simulator rt_master rt_import rt_render)
