rt_add_subfolders()
rt_unit_tests(rt_simulator rt_master)
