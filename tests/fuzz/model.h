/* tests/fuzz/model.h: what the targets for the readers of models share. */
#pragma once

#include "common/import/model/model.h"
#include "tests/fuzz/import.h"

/* Gives the bytes to the reader, as a file in the folder assets. Aborts unless that gives a valid scene, or an error.
 */
void fuzz_model(bool (*read)(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err),
                const uint8_t *data, size_t size);
