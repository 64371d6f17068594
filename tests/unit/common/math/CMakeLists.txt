rt_unit_tests(rt_base rt_math)
