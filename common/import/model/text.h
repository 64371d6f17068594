/* common/import/model/text.h: OBJ, MTL and STL files, checked line by line and rewritten in one spelling.
 *
 * assimp drops a vertex that is indented, follows a BOM or has a number like .5, which shifts every later index, and
 * its errors have no line. Each function replaces the content with what assimp reads correctly. */
#pragma once

#include "common/import/model/reader.h"

bool text_tidy_obj(struct model_reader *reader, struct rt_buffer *content, struct rt_error *err);
bool text_tidy_mtl(struct model_reader *reader, struct rt_buffer *content, struct rt_error *err);
/* Takes binary STL too. */
bool text_tidy_stl(struct model_reader *reader, struct rt_buffer *content, struct rt_error *err);
