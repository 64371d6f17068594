/* rtctl/frames/scenes/telling.h: which of the files that lie in a folder are scenes, and which belong together. */
#pragma once

#include <stdbool.h>

/* Whether it ends in .json, .xml or .scn. */
bool has_scene_name(const char *path);
/* Of such a file: whether it is of some other kind, such as a download's metadata. A scene that is merely damaged is
 * not, and nor is a file that cannot be read: reading those says what is wrong. */
bool is_stray_file(const char *path);
/* The path, with # for each run of digits in its last part. The caller frees it. */
char *name_pattern(const char *path);
