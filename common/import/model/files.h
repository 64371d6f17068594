/* common/import/model/files.h: the buffers, material libraries and images that a model names. */
#pragma once

#include "common/import/model/reader.h"

/* The path of a file that the model names. The caller frees it. */
char *model_find_file(const struct model_reader *reader, const char *name, struct rt_error *err);

/* Notes an image for model_load_images. */
void model_want_image(struct model_reader *reader, const char *name);
/* Decodes the wanted images on all threads. */
void model_load_images(struct model_reader *reader);
/* NULL, with a warning, if the wanted image could not be read. */
const struct rt_image *model_see_image(struct model_reader *reader, const char *name);
/* The same as an index in the scene, or RT_NONE. */
uint32_t model_use_image(struct model_reader *reader, const char *name);
void model_release_images(struct model_reader *reader);
