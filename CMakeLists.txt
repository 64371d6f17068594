cmake_minimum_required(VERSION 3.21)
project(rtfarm VERSION 2.0.0 DESCRIPTION "Distributed ray-tracing render farm" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(RTFARM_TESTS "Build the tests and benchmarks" OFF)
option(RTFARM_WERROR "Treat warnings as errors" OFF)
set(RTFARM_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

set(CMAKE_C_STANDARD 11)
# C++ is only for the few files that face a library with no C interface.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Assertions stay on in every build: they guard invariants, outside the inner loops.
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

include(GNUInstallDirs)
include(cmake/targets.cmake)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE RTFARM_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wformat-security -Wno-format-truncation
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
# Same bits on every CPU: no fused multiply-add, whether contracted or made by the vectoriser.
add_compile_options(-ffp-contract=off -fno-tree-vectorize -fno-math-errno)
if(RTFARM_WERROR)
  add_compile_options(-Werror)
endif()
if(RTFARM_SANITIZE)
  add_compile_options(-fsanitize=${RTFARM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RTFARM_SANITIZE})
endif()
add_link_options(LINKER:--as-needed)

add_subdirectory(blender)
add_subdirectory(common)
add_subdirectory(proto)
add_subdirectory(worker/render)
add_subdirectory(worker)
add_subdirectory(master)
add_subdirectory(rtctl)
add_subdirectory(deploy)
if(RTFARM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
