/* rtctl/frames/source.h: from arguments to frames: the one path that render, submit and check share.
 *
 * A frame is a validated camera with every flag applied, a number and fingerprints. It writes plain file names that no
 * other frame writes. */
#pragma once

#include "rtctl/files/inputs.h"
#include "rtctl/frames/images/existing.h"
#include "rtctl/frames/images/fingerprint.h"
#include "rtctl/frames/images/names.h"
#include "rtctl/frames/sequences.h"
#include "rtctl/frames/surprises.h"
#include "rtctl/video/reel.h"

struct clip_summary {
    char name[RT_NAME_BYTES]; /* may be empty */
    float length_s;
    bool plays_by_default;
};

struct frame_source {
    struct frame_options options;
    const struct local_renderer *renderer;
    struct destination destination;
    struct scene_list all;
    struct scene_list scenes; /* those that --frames has left; borrows their paths */
    bool frames_pick_scenes;
    struct sequences sequences;
    struct rt_importer *importer;
    struct fingerprinter fingerprinter;
    struct name_claims claims;
    struct existing existing;
    size_t read_count, frame_count; /* scenes that have been read once, and their frames, skipped or not */
    struct surprises warned;
    struct clip_summary *clips; /* of the first animated scene */
    uint32_t clip_count;
    /* These three are whole after frame_source_finish. */
    struct reel reel; /* for --video; skipped frames too */
    struct rt_list warnings;
    struct inputs inputs;
};

/* Borrows the renderer, whose pool imports and which measures exposures. The struct must not move, and needs releasing
 * even after a failure. */
bool frame_source_init(struct frame_source *source, const struct frame_options *options,
                       const struct local_renderer *renderer, struct rt_error *err);
void frame_source_release(struct frame_source *source);
/* The scene's cameras are its frames, and may be none. Read the scenes in order; any of them may be read again. */
bool frame_source_read(struct frame_source *source, size_t scene_index, struct rt_scene *out, struct rt_error *err);
/* Call once every scene has been read. Says what --skip-existing has left out, and heeds --strict. */
bool frame_source_finish(struct frame_source *source, struct rt_error *err);
/* After that: fails if an image would replace one of the inputs. */
bool frame_source_spares_inputs(const struct frame_source *source, struct rt_error *err);
