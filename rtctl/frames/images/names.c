#include "rtctl/frames/images/names.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

static bool fail_clash(const struct name_claim *first, const struct name_claim *second, struct rt_error *err)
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

const struct name_claim *name_claims_find(const struct name_claims *claims, const char *image)
{
    return rt_map_get(&claims->by_image, image, strlen(image));
}

bool name_claims_add(struct name_claims *claims, const char *scene_path, const struct rt_camera *frame, bool is_skipped,
                     struct rt_error *err)
{
    for (uint32_t index = 0; index < frame->output_count; index++) {
        struct name_claim *claim = rt_alloc(1, sizeof *claim);
        *claim =
            (struct name_claim){rt_strdup(frame->outputs[index].name), rt_strdup(frame->name), scene_path, is_skipped};
        rt_list_append(&claims->claims, claim);
        const struct name_claim *holder = name_claims_find(claims, claim->image);
        if (holder) {
            return fail_clash(holder, claim, err);
        }
        rt_map_put(&claims->by_image, claim->image, strlen(claim->image), claim);
    }
    return true;
}

void name_claims_release(struct name_claims *claims)
{
    for (size_t index = 0; index < claims->claims.count; index++) {
        struct name_claim *claim = claims->claims.items[index];
        free(claim->image);
        free(claim->camera);
    }
    rt_list_free_items(&claims->claims);
    rt_map_release(&claims->by_image);
}
