rt_library(rt_codecs FOLDERS formats LINKS rt_scene ${CMAKE_DL_LIBS} PACKAGES libdeflate)

# codec_module(SOURCE PACKAGE...): the module for one image format, which is named after its source.
function(codec_module source)
  get_filename_component(name ${source} NAME_WE)
  rt_module(${name} SOURCES modules/${source} ../base/error.c LINKS m PACKAGES ${ARGN})
  add_dependencies(rt_codecs module_${name})
endfunction()
codec_module(exr.cpp OpenEXR)
codec_module(jpeg.c libjpeg)
codec_module(png.c libpng)
codec_module(tiff.c libtiff-4 libdeflate)
codec_module(webp.c libwebp)
if(RTFARM_SANITIZE MATCHES "address")
  # ASan looks for the function that throws C++ exceptions only once, before any module is loaded.
  target_link_libraries(rt_codecs PUBLIC -Wl,--push-state,--no-as-needed,-lstdc++,--pop-state)
endif()

# The PNG filters work on bytes, where vectorising cannot change a result.
set_source_files_properties(encode.c PROPERTIES COMPILE_OPTIONS "-O3;-ftree-vectorize")

# stb comes from its archive: each shared library adds to the start-up time of every render.
pkg_check_modules(stb REQUIRED QUIET stb)
find_library(STB_ARCHIVE libstb.a HINTS ${stb_LIBRARY_DIRS} REQUIRED)
target_include_directories(rt_codecs SYSTEM PRIVATE ${stb_INCLUDE_DIRS})
target_link_libraries(rt_codecs PRIVATE ${STB_ARCHIVE} m)
