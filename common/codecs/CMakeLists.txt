# stb_image_write is compiled in encode.c, and tinyexr is loaded on demand, so neither is linked.
rt_library(rt_codecs LINKS rt_scene ${CMAKE_DL_LIBS} PACKAGES libdeflate)

find_library(TINYEXR_LIBRARY tinyexr REQUIRED)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${TINYEXR_LIBRARY} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "SONAME +([^\n]+)" _ "${headers}")
set_source_files_properties(exr.c PROPERTIES COMPILE_DEFINITIONS TINYEXR_SONAME="${CMAKE_MATCH_1}")
# The PNG filters work on bytes, where vectorising cannot change a result.
set_source_files_properties(encode.c PROPERTIES COMPILE_OPTIONS "-O3;-ftree-vectorize")

# stb comes from its archive: each shared library adds to the start-up time of every render.
pkg_check_modules(stb REQUIRED QUIET stb)
find_library(STB_ARCHIVE libstb.a HINTS ${stb_LIBRARY_DIRS} REQUIRED)
target_include_directories(rt_codecs SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
target_link_libraries(rt_codecs PRIVATE ${STB_ARCHIVE} m)
