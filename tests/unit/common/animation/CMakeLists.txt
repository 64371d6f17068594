rt_unit_tests(rt_animation rt_import rt_proto)
