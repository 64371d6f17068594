/* rtctl/frames/sequences.h: what the files of a sequence share: a model's stage, and a tone operator's exposure.
 *
 * Both come from the whole sequence, so a frame is the same whichever others --frames or --skip-existing leaves. */
#pragma once

#include "common/import/import.h"
#include "rtctl/frames/flags/options.h"
#include "rtctl/frames/scenes/scene_list.h"
#include "rtctl/local/renderer.h"

struct sequences {
    const struct scene_list *list;
    const struct frame_options *options;
    const struct local_renderer *renderer;
    struct rt_importer *surveyor; /* reads files out of turn, and keeps quiet about them */
    struct sequence *items;
};

/* Borrows all three. */
void sequences_init(struct sequences *sequences, const struct scene_list *list, const struct frame_options *options,
                    const struct local_renderer *renderer);
void sequences_release(struct sequences *sequences);
/* Reads the file, stages it if it is a model, and applies the flags that are about the scene. */
bool sequences_read(struct sequences *sequences, struct rt_importer *importer, const struct scene_file *file,
                    struct rt_scene *out, struct rt_error *err);
/* By how much a file that has been read was moved towards zero, and the flags with their points moved as much. */
struct rt_origin sequences_origin(const struct sequences *sequences, const struct scene_file *file);
struct frame_options sequences_options(const struct sequences *sequences, const struct scene_file *file);
/* Takes one of the file's cameras, with the flags applied. A file that stands alone keeps its own exposure. */
bool sequences_expose(struct sequences *sequences, const struct scene_file *file, uint32_t camera_index,
                      struct rt_camera *camera, struct rt_error *err);
