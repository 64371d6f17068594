# Each folder calls only those after it.
rt_library(rt_ctl FOLDERS commands check farm frames local video files terminal
           LINKS rt_cli rt_export rt_import rt_render rt_denoise rt_proto_core rt_crypto_loaded
           PACKAGES libcjson)
# Only its header is used: a shared library would add to the start-up time of every render.
pkg_check_modules(xxhash REQUIRED QUIET libxxhash)
target_include_directories(rt_ctl SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
add_subdirectory(sandbox)
rt_program(rtctl rt_sandbox)

# Each program writes its own man page and completion script, from the tables that parse its options.
foreach(program rtctl rtmaster rtworker)
  set(page ${PROJECT_BINARY_DIR}/share/man/man1/${program}.1)
  set(completion ${PROJECT_BINARY_DIR}/share/bash-completion/completions/${program})
  add_custom_command(OUTPUT ${page} ${completion}
                     COMMAND ${program} --print-manual > ${page}
                     COMMAND ${program} --print-completion > ${completion}
                     DEPENDS ${program} VERBATIM)
  add_custom_target(${program}_manual ALL DEPENDS ${page} ${completion})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1 ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
