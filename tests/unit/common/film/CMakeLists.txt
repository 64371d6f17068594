pkg_check_modules(stb REQUIRED QUIET IMPORTED_TARGET stb)
rt_unit_tests(rt_film PkgConfig::stb)
