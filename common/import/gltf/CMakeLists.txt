pkg_check_modules(libcrypto REQUIRED QUIET IMPORTED_TARGET GLOBAL libcrypto)
target_link_libraries(rt_import PUBLIC rt_animation PkgConfig::libcrypto)

find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
rt_module(meshopt SOURCES modules/meshopt.cpp LINKS ${MESHOPTIMIZER_LIBRARY})
rt_module(draco SOURCES modules/draco.cpp PACKAGES draco)
add_dependencies(rt_import module_meshopt module_draco)
