rt_unit_tests(rt_worker)
rt_add_subfolders()
