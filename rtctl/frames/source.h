/* rtctl/frames/source.h: from arguments to frames: the one path that render, submit and check share.
 *
 * A frame is a validated camera with every flag applied. It writes plain file names that no other frame writes. */
#pragma once

#include "common/import/import.h"
#include "rtctl/frames/names.h"
#include "rtctl/frames/options.h"
#include "rtctl/frames/scene_list.h"
#include "rtctl/frames/surprises.h"
#include "rtctl/local/renderer.h"

struct frame_source {
    const struct frame_options *options;
    const struct local_renderer *renderer;
    struct scene_list scenes; /* those that --frames has left */
    bool frames_pick_scenes;
    struct rt_importer *importer;
    struct name_claims claims;
    size_t read_count;    /* scenes that have been read once */
    size_t skipped_count; /* frames that --skip-existing has left out of those */
    struct surprises warned;
};

/* Borrows the options and the renderer, whose pool imports and which measures an orbit's exposure. */
bool frame_source_init(struct frame_source *source, const struct frame_options *options,
                       const struct local_renderer *renderer, struct rt_error *err);
void frame_source_release(struct frame_source *source);
/* The scene's cameras are its frames, and may be none. Read the scenes in order; any of them may be read again. */
bool frame_source_read(struct frame_source *source, size_t scene_index, struct rt_scene *out, struct rt_error *err);
/* Call once every scene has been read. Says what --skip-existing has left out. An image that would replace a texture
 * is a failure if the command writes images, and otherwise a warning. */
bool frame_source_finish(const struct frame_source *source, bool writes_images, struct rt_error *err);
