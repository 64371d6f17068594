/* tests/fuzz/import.h: what the targets for users' files share. */
#pragma once

#include "common/scene/scene.h"
#include "tests/fuzz/fuzz.h"

/* A copy of exactly size + 1 bytes that ends in 0, so that the sanitizer sees any read past it. The caller frees it. */
char *fuzz_terminated_copy(const uint8_t *data, size_t size);
bool fuzz_assets_are_valid(const struct rt_scene *scene);
/* Reads the bytes as that file. Aborts unless they give valid assets, or an error that names the file. */
void fuzz_import(const char *path, const uint8_t *data, size_t size);
