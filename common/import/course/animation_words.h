/* common/import/course/animation_words.h: the native format's words for animation, shared by reader and writer. */
#pragma once

#include "common/base/buffer.h"
#include "common/scene/scene.h"

/* Each list ends in NULL. A target's key is by enum rt_target_kind, and an array's name by RT_VERTEX_ARRAYS. */
extern const char *const TARGET_KEYS[], *const FORMULA_TYPES[], *const INTERPOLATIONS[], *const MORPHED_ARRAYS[];

/* Of the field that a track or formula drives. NULL if it has no word, and so goes by its tag. */
const char *property_word(struct rt_target target);
/* The tag of a field of that kind of target, from its word in any letter case or from its number; or 0. */
uint32_t property_tag(enum rt_target_kind kind, const char *text);
/* Appends the words of that kind of target. */
void property_list(enum rt_target_kind kind, struct rt_buffer *out);
