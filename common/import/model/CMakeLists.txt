# Only assimp's headers are used here: assimp.c loads the library when a model first needs it.
find_path(RTFARM_ASSIMP_INCLUDE assimp/cimport.h REQUIRED)
find_library(RTFARM_ASSIMP_LIBRARY assimp REQUIRED)
file(REAL_PATH ${RTFARM_ASSIMP_LIBRARY} assimp_file)
string(REGEX MATCH "libassimp\\.so\\.[0-9]+" assimp_soname ${assimp_file})

file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(rt_import PRIVATE ${sources})
target_include_directories(rt_import PRIVATE ${RTFARM_ASSIMP_INCLUDE})
target_compile_definitions(rt_import PRIVATE RTFARM_ASSIMP_SONAME="${assimp_soname}")
