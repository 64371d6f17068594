# owning_package(OUT LIBRARY): the Debian package that holds the library's real file, or nothing.
function(owning_package out library)
  file(REAL_PATH "${library}" path)
  # dpkg knows some of the files in /usr/lib by their name under /lib.
  string(REGEX REPLACE "^/usr" "" short_path "${path}")
  execute_process(COMMAND dpkg-query --search "${path}" "${short_path}" OUTPUT_VARIABLE answer ERROR_QUIET)
  string(REGEX REPLACE ":.*" "" package "${answer}")
  set(${out} "${package}" PARENT_SCOPE)
endfunction()
