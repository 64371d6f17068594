rt_library(rt_import LINKS rt_scene rt_image PACKAGES libcjson expat)

# stb comes from its archive: each shared library adds to the start-up time of every render.
pkg_check_modules(stb REQUIRED QUIET stb)
find_library(STB_ARCHIVE libstb.a HINTS ${stb_LIBRARY_DIRS} REQUIRED)
target_include_directories(rt_import SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
target_link_libraries(rt_import PRIVATE ${STB_ARCHIVE})

file(GLOB format_sources CONFIGURE_DEPENDS course/*.c scn/*.c)
target_sources(rt_import PRIVATE ${format_sources})
rt_add_subfolders()
