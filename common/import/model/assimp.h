/* common/import/model/assimp.h: the assimp library, loaded on first use so that other scenes do not pay for it. */
#pragma once

#include "common/import/model/reader.h"

/* Sets reader->source from the main file's content. Files that it names are read from the model's folder. */
bool assimp_parse(struct model_reader *reader, const struct rt_buffer *content, struct rt_error *err);
void assimp_release(const struct aiScene *source);

/* A key is one of assimp's AI_MATKEY macros, each of which expands to these three arguments. */
float assimp_number(const struct aiMaterial *material, const char *key, unsigned type, unsigned index, float fallback);
struct rt_vec3 assimp_color(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                            struct rt_vec3 fallback);
/* Empty if the material lacks the key. */
struct aiString assimp_text(const struct aiMaterial *material, const char *key, unsigned type, unsigned index);
