#include "rtctl/frames/names.h"

#include "common/base/memory.h"
#include "common/codecs/decode.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct claim {
    char *image, *camera;
    const char *scene_path;
};

static int compare_claims(const void *a, const void *b)
{
    return strcmp(((const struct claim *)a)->image, ((const struct claim *)b)->image);
}

static void free_claim(void *item)
{
    struct claim *claim = item;
    free(claim->image);
    free(claim->camera);
    free(claim);
}

static bool fail_clash(const struct claim *first, const struct claim *second, struct rt_error *err)
{
    if (first->scene_path == second->scene_path) {
        return rt_fail(err, RT_INVALID,
                       "cameras '%s' and '%s' both write %s; rename one, pick one with --camera, or add --name-by-file",
                       first->camera, second->camera, first->image);
    }
    if (strcmp(first->scene_path, second->scene_path) == 0) {
        return rt_fail(err, RT_INVALID, "is given twice, and would write %s twice", first->image);
    }
    return rt_fail(err, RT_INVALID, "writes %s, and so does %s; rename one, or add --name-by-file", first->image,
                   first->scene_path);
}

bool name_claims_add(struct name_claims *claims, const char *scene_path, const struct rt_camera *frame,
                     struct rt_error *err)
{
    for (uint32_t index = 0; index < frame->output_count; index++) {
        struct claim *claim = rt_alloc(1, sizeof *claim);
        *claim = (struct claim){rt_strdup(frame->outputs[index].name), rt_strdup(frame->name), scene_path};
        struct claim **holder = tsearch(claim, &claims->tree, compare_claims);
        if (!holder) {
            rt_out_of_memory(sizeof *claim);
        }
        if (*holder != claim) {
            fail_clash(*holder, claim, err);
            free_claim(claim);
            return false;
        }
    }
    return true;
}

struct texture_search {
    const char *folder;
    const struct claim *found;
};

static void look_for_texture(const void *node, VISIT visit, void *context)
{
    struct texture_search *search = context;
    const struct claim *claim = *(struct claim *const *)node;
    if (!search->found && (visit == postorder || visit == leaf)) {
        char *path = rt_format("%s/%s", search->folder, claim->image);
        search->found = rt_image_was_loaded(path) ? claim : NULL;
        free(path);
    }
}

bool name_claims_spare_textures(const struct name_claims *claims, const char *folder, struct rt_error *err)
{
    struct texture_search search = {.folder = folder};
    twalk_r(claims->tree, look_for_texture, &search);
    return !search.found ||
           rt_fail(err, RT_INVALID,
                   "%s: %s/%s is a texture, and the image would replace it; pick another folder with -o",
                   search.found->scene_path, folder, search.found->image);
}

void name_claims_release(struct name_claims *claims)
{
    tdestroy(claims->tree, free_claim);
    claims->tree = NULL;
}
