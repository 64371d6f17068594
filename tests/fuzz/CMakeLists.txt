# rt_fuzzer(NAME library...): fuzz_NAME.c is a libFuzzer target in the build that tests/fuzz/run makes. In any other
# build it is a test that replays corpus/NAME, which holds its seeds and every input that ever broke it.
function(rt_fuzzer name)
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  if(RTFARM_SANITIZE MATCHES "fuzzer")
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
      add_test(NAME fuzz/${name} COMMAND fuzz_${name} corpus/${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    endif()
  endif()
endfunction()

add_library(fuzz_replay STATIC replay.c)
target_link_libraries(fuzz_replay PUBLIC rt_base)
add_library(fuzz_import STATIC import.c model.c)
target_link_libraries(fuzz_import PUBLIC rt_import)

# Every target but these three reads users' files.
set(protocol_targets frames tiles bundle)
rt_fuzzer(frames rt_proto)
rt_fuzzer(tiles rt_proto)
rt_fuzzer(bundle rt_proto rt_render)
target_sources(fuzz_bundle PRIVATE ../unit/proto/sample_scene.c)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz_*.c)
foreach(source ${sources})
  string(REGEX REPLACE "^fuzz_(.*)\\.c$" "\\1" name ${source})
  if(NOT name IN_LIST protocol_targets)
    rt_fuzzer(${name} fuzz_import)
  endif()
endforeach()

target_link_libraries(fuzz_cube PRIVATE rt_film)
