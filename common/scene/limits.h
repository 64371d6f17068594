/* common/scene/limits.h: the most that a scene may hold. Input past a limit is refused with RT_LIMIT. */
#pragma once

enum {
    RT_IMAGE_SIDE_MAX = 65536,
    RT_IMAGE_PIXELS_MAX = 16384 * 16384,
    RT_SAMPLES_MAX = 1 << 20,
    RT_DEPTH_MAX = 64,
    RT_SPLITTING_MAX = 256,
    RT_OCTAVES_MAX = 16,
    RT_TRIANGLES_MAX = 100000000, /* over a scene's meshes, each counted once */
    RT_VERTICES_MAX = 300000000,  /* of one mesh */
    RT_OBJECTS_MAX = 10000000,
    RT_MATERIALS_MAX = 10000000,
    RT_LIGHTS_MAX = 1000000,
    RT_TEXTURES_MAX = 65536,
    RT_TEXTURE_PIXELS_MAX = 16384 * 16384,
    RT_UV_SETS_MAX = 8,
    RT_NAME_WORDS_MAX = 1 << 27, /* over the names of objects and materials, at 4 bytes a word */
    RT_NODES_MAX = 10000000,
    RT_CLIPS_MAX = 100000,
    RT_TRACKS_MAX = 10000000,
    RT_MORPHS_MAX = 16384,             /* of one mesh, with one for each array that a target changes */
    RT_ANIMATION_ROWS_MAX = 500000000, /* morph deltas, joints' weights or numbers of keys */
    RT_POSE_STEPS_MAX = 2000000000,    /* vertices, weights, joints and deltas, counted for each deformed copy */
    RT_CAMERAS_MAX = 100000,
    RT_FRAME_NUMBER_MAX = 10000000,
    RT_FRAME_RATE_MAX = 10000,
    RT_LUT_CURVE_SIZE_MAX = 1 << 18,
    RT_LUT_CUBE_SIDE_MAX = 129,
    RT_LUT_NUMBERS_MAX = 1 << 24, /* over a scene's LUTs */
    RT_OUTPUTS_MAX = 12,          /* files of one camera */
    RT_NAME_BYTES = 256,          /* with the terminator */
    RT_TILE_SIDE_MAX = 1024,
};
