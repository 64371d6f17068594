# Makes CPack's staged tree relocatable: copies every library that a program or module needs, but glibc, to lib/rtfarm.
cmake_policy(VERSION 3.21)
find_program(PATCHELF patchelf)
if(NOT PATCHELF)
  message(FATAL_ERROR "The tarball needs patchelf: run `deploy/install-packages package`")
endif()

# owning_package(OUT LIBRARY): the Debian package that holds the library's real file, or nothing.
function(owning_package out library)
  file(REAL_PATH "${library}" path)
  # dpkg knows some of the files in /usr/lib by their name under /lib.
  string(REGEX REPLACE "^/usr" "" short_path "${path}")
  execute_process(COMMAND dpkg-query --search "${path}" "${short_path}" OUTPUT_VARIABLE answer ERROR_QUIET)
  string(REGEX REPLACE ":.*" "" package "${answer}")
  set(${out} "${package}" PARENT_SCOPE)
endfunction()

set(tree "${CPACK_TEMPORARY_INSTALL_DIRECTORY}")
file(GLOB programs "${tree}/bin/*")
file(GLOB modules "${tree}/lib/rtfarm/*.so")
file(GET_RUNTIME_DEPENDENCIES
     EXECUTABLES ${programs}
     MODULES ${modules}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so")

# Headers and static libraries leave code in the programs too, so the licences of what the build uses come along.
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../install-packages --list build
                OUTPUT_VARIABLE build_packages COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "lib[^\n]*-dev" packages "${build_packages}")

foreach(library IN LISTS libraries)
  execute_process(COMMAND ${PATCHELF} --print-soname "${library}"
                  OUTPUT_VARIABLE soname OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(COPY_FILE "${library}" "${tree}/lib/rtfarm/${soname}")
  owning_package(package "${library}")
  list(APPEND packages ${package})
endforeach()

set(licences "${tree}/share/doc/rtfarm/libraries")
file(MAKE_DIRECTORY "${licences}")
foreach(package IN LISTS packages)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright "${licences}/${package}")
  endif()
endforeach()
# Debian's copyright files refer to these for the full texts.
if(EXISTS /usr/share/common-licenses)
  file(COPY /usr/share/common-licenses DESTINATION "${licences}")
endif()

# An RPATH, unlike a RUNPATH, also serves the libraries' own dependencies.
execute_process(COMMAND ${PATCHELF} --force-rpath --set-rpath "$ORIGIN/../lib/rtfarm" ${programs}
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${PATCHELF} --force-rpath --set-rpath "$ORIGIN" ${modules} COMMAND_ERROR_IS_FATAL ANY)
