# The same files are the add-on's zip and, beside the modules, what rtctl runs.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} rtfarm/*.py rtfarm/*.toml)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
find_program(ZIP_PROGRAM zip REQUIRED)
set(zip ${CMAKE_CURRENT_BINARY_DIR}/rtfarm-blender.zip)
set(exporter ${PROJECT_BINARY_DIR}/lib/rtfarm/blender)

add_custom_command(
  OUTPUT ${zip}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${sources}" -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${zip}
          -DEXPORTER=${exporter} -DZIP=${ZIP_PROGRAM} -P ${CMAKE_CURRENT_SOURCE_DIR}/pack.cmake
  DEPENDS ${paths} pack.cmake
  COMMENT "Packing the Blender add-on"
  VERBATIM)
add_custom_target(blender_addon ALL DEPENDS ${zip})
add_dependencies(modules blender_addon)

install(DIRECTORY ${exporter} DESTINATION lib/rtfarm)
