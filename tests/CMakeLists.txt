pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET GLOBAL cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
# Test programs look for modules as installed ones do: in ../lib.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
file(CREATE_LINK ../lib ${PROJECT_BINARY_DIR}/tests/lib SYMBOLIC)
rt_add_subfolders()
