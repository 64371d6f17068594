rt_unit_tests(rt_proto)
target_compile_definitions(proto_test_bundle PRIVATE STORED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/stored")
