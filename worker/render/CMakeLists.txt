rt_library(rt_render LINKS rt_animation)
file(GLOB shared_sources CONFIGURE_DEPENDS bvh/*.c lanes/*.c prepare/*.c)
target_sources(rt_render PRIVATE ${shared_sources})

# trace/ and kernel/ are written once over lanes/, and compiled for each instruction set.
file(GLOB_RECURSE lane_sources CONFIGURE_DEPENDS trace/*.c kernel/*.c)
set(RENDER_FLAGS_portable -DRENDER_PORTABLE CACHE INTERNAL "")
# With generic tuning, gcc copies structs of vectors 16 bytes at a time, and the next whole load stalls on any CPU.
set(RENDER_FLAGS_avx2 -DRENDER_AVX2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mtune=skylake-avx512 CACHE INTERNAL "")
set(RENDER_FLAGS_avx512 -DRENDER_AVX512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mbmi -mbmi2 -mpopcnt
    -mtune=sapphirerapids -mprefer-vector-width=512 CACHE INTERNAL "")
set(RENDER_FLAGS_neon -DRENDER_NEON CACHE INTERNAL "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(RENDER_ISAS avx512 avx2 portable CACHE INTERNAL "")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(RENDER_ISAS neon portable CACHE INTERNAL "")
else()
  set(RENDER_ISAS portable CACHE INTERNAL "")
endif()
foreach(isa ${RENDER_ISAS})
  add_library(rt_render_${isa} OBJECT ${lane_sources})
  target_compile_options(rt_render_${isa} PRIVATE ${RENDER_FLAGS_${isa}})
  target_sources(rt_render PRIVATE $<TARGET_OBJECTS:rt_render_${isa}>)
endforeach()
