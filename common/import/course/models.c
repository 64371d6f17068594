/* Model: a glTF, OBJ, STL or PLY file, placed as an object. */
#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/import/assets/path.h"
#include "common/import/model/model.h"

#include <stdlib.h>

enum { MODEL_VARIANT = 0x200 };

/* The models that the scene holds so far. */
struct attached {
    struct rt_map indices; /* by address */
    struct model_rows *rows;
    size_t count, capacity;
};

static bool read_part(struct rt_scene *out, const char *path, const struct rt_source *source, struct rt_error *err)
{
    struct rt_import_options options = *source->options;
    struct rt_source part = *source;
    options.is_part = true;
    part.options = &options;
    return rt_model_read_part(out, path, &part, err);
}

static const struct rt_scene *load_model(struct reading *reading, const struct element *file)
{
    const struct rt_source *source = reading->source;
    if (!rt_is_model_path(file->text)) {
        reading_fail(reading, file, "\"%.200s\" does not end in .glb, .gltf, .obj, .stl or .ply", file->text);
        return NULL;
    }
    struct rt_error cause;
    char *path = rt_asset_path(source, file->text, &cause);
    struct rt_asset *asset = path ? rt_asset_cache_find(source->cache, path, MODEL_VARIANT) : NULL;
    struct rt_scene model = {0};
    if (asset && !asset->model && read_part(&model, path, source, &cause)) {
        asset->model = rt_alloc(1, sizeof model);
        *asset->model = model;
    }
    free(path);
    if (!asset || !asset->model) {
        reading_fail_with(reading, file, &cause);
        return NULL;
    }
    return asset->model;
}

static float white_of(const struct rt_scene *scene)
{
    const struct rt_camera *camera = &scene->cameras[0];
    for (uint32_t index = 0; index < camera->output_count; index++) {
        if (camera->outputs[index].tonemap.kind != RT_TONE_BYTES) {
            return 1;
        }
    }
    return 255;
}

static struct model_rows *attach(struct course *course, const struct element *element, const struct rt_scene *model,
                                 struct attached *attached)
{
    uint32_t *index = rt_map_entry(&attached->indices, &model, sizeof model);
    attached->rows = rt_grow(attached->rows, &attached->capacity, attached->count + 1, sizeof *attached->rows);
    if (*index == RT_NONE) {
        float white = white_of(course->scene);
        *index = (uint32_t)attached->count++;
        attached->rows[*index] =
            (struct model_rows){.link = rt_model_attach(course->scene, model, white), .white = white};
        model_clips_share(course, element, model, &attached->rows[*index]);
    }
    return &attached->rows[*index];
}

static void read_model(struct course *course, const struct element *element, struct attached *attached)
{
    struct reading *reading = &course->reading;
    const struct element *file = need(reading, element, "_file");
    struct rt_model_placement placement = {.world_from_model = transforms_of(course, element)};
    placement.motion = motion_of(course, element, &placement.world_from_model, NULL);
    placement.material_index = read_reference(reading, element_find(element, "Material"), &course->material_ids);
    bool is_hidden = read_flag(reading, element_find(element, "_hidden"), false);
    struct rt_transform inverse;
    if (!rt_invert(&inverse, &placement.world_from_model)) {
        reading_warn(reading, element, "its Transformations flatten it or are too large, so it is not drawn");
        return;
    }
    const struct rt_scene *model = reading->has_failed || is_hidden ? NULL : load_model(reading, file);
    if (!model) {
        return;
    }
    struct model_rows *rows = attach(course, element, model, attached);
    struct rt_error cause;
    if (rt_model_place(course->scene, model, rows->link, &placement, &cause)) {
        model_clips_place(course, element, model, rows, &placement.world_from_model);
    } else {
        reading_fail_with(reading, element, &cause);
    }
}

void models_read(struct course *course, const struct element *objects)
{
    const struct reading *reading = &course->reading;
    struct attached attached = {0};
    FOR_EACH_CHILD(element, objects, "Model") {
        read_model(course, element, &attached);
    }
    rt_map_release(&attached.indices);
    for (size_t index = 0; index < attached.count; index++) {
        free(attached.rows[index].formula_indices);
        free(attached.rows[index].map_indices);
    }
    free(attached.rows);
}
