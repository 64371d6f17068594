/* rtctl/frames/flags/surroundings.h: the flags that change a scene's sky and floor. */
#pragma once

#include "common/cli/options.h"
#include "common/import/import.h"

/* Zeroed, they change nothing. */
struct surroundings_options {
    const char *environment;
    double rotation_degrees, strength;
    bool has_strength, is_hidden;
    bool no_floor, catches_shadows;
};

/* An argp child whose input is a struct surroundings_options. */
extern const struct argp surroundings_options_argp;

struct setting {
    struct rt_importer *importer; /* reads the environment */
    struct rt_vec3 upright;       /* of the world, or zero to go by the scene */
    bool is_staged;               /* the scene is a model's, with the stage's floor and exposure */
};

bool surroundings_apply(struct rt_scene *scene, const struct surroundings_options *options, struct setting setting,
                        struct rt_error *err);
