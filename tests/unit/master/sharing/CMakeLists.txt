rt_unit_tests(rt_sharing)
