rt_unit_tests(rt_sandbox)
