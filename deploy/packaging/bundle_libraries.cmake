# Makes CPack's staged tree relocatable: copies every library but glibc to lib/rtfarm, with its licence.
cmake_policy(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/owning_package.cmake)
find_program(PATCHELF patchelf)
if(NOT PATCHELF)
  message(FATAL_ERROR "The tarball needs patchelf: run `deploy/install-packages package`")
endif()

set(tree "${CPACK_TEMPORARY_INSTALL_DIRECTORY}")
file(GLOB programs "${tree}/bin/*")
file(GLOB_RECURSE modules "${tree}/*.so")
file(GET_RUNTIME_DEPENDENCIES
     EXECUTABLES ${programs}
     MODULES ${modules} ${CPACK_RTFARM_ON_DEMAND_LIBRARIES}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so")

set(licences "${tree}/share/doc/rtfarm/libraries")
file(MAKE_DIRECTORY "${tree}/lib/rtfarm" "${licences}")
foreach(library IN LISTS libraries CPACK_RTFARM_ON_DEMAND_LIBRARIES)
  execute_process(COMMAND ${PATCHELF} --print-soname "${library}"
                  OUTPUT_VARIABLE soname OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE "${library}" "${tree}/lib/rtfarm/${soname}")
  owning_package(package "${library}")
  if(package AND EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright "${licences}/${package}")
  endif()
endforeach()

# An RPATH, unlike a RUNPATH, also serves the libraries' own dependencies.
foreach(program IN LISTS programs)
  execute_process(COMMAND ${PATCHELF} --force-rpath --add-rpath "$ORIGIN/../lib/rtfarm" "${program}"
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
