rt_library(rt_denoise LINKS rt_film)

# Open Image Denoise brings its own libstdc++, so its process must not have the system's, as sanitizers would.
add_executable(denoiser process/main.c process/library.c)
set_target_properties(denoiser PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/rtfarm)
target_compile_options(denoiser PRIVATE -fno-sanitize=all)
target_link_options(denoiser PRIVATE -fno-sanitize=all)
target_link_libraries(denoiser PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(modules denoiser)
install(TARGETS denoiser RUNTIME DESTINATION lib/rtfarm)
