target_link_libraries(rt_import PUBLIC rt_animation)

find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
rt_module(meshopt SOURCES modules/meshopt.cpp LINKS ${MESHOPTIMIZER_LIBRARY})
rt_module(draco SOURCES modules/draco.cpp PACKAGES draco)
rt_module(base64 SOURCES modules/base64.c PACKAGES libcrypto)
add_dependencies(rt_import module_meshopt module_draco module_base64)
