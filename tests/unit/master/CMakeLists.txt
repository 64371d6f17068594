add_subdirectory(simulator)
rt_unit_tests(rt_simulator rt_master)
