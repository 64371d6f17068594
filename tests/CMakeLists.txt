pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET GLOBAL cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
rt_add_subfolders()
