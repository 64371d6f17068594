rt_library(rt_status LINKS rt_master PACKAGES libmicrohttpd libcjson)

file(GLOB assets CONFIGURE_DEPENDS ../web/*.html ../web/*.css ../web/*.js ../web/*.svg openapi.yaml)
list(APPEND assets ${PROJECT_BINARY_DIR}/blender/rtfarm-blender.zip)
add_custom_command(
  OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${assets}" -DOUTPUT=assets.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${assets} blender_addon embed.cmake
  COMMENT "Embedding the dashboard"
  VERBATIM)
target_sources(rt_status PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
