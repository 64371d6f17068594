#include "tests/unit/common/import/models.h"

#include "common/base/file.h"

static struct model model;

void write_bytes(const char *path, const void *data, size_t size)
{
    struct rt_error err;
    assert_true(rt_write_file(path, data, size, RT_WRITE_FAST, &err));
}

static void join(char *out, size_t size, const struct rt_list *texts)
{
    for (size_t index = 0; index < texts->count; index++) {
        snprintf(out + strlen(out), size - strlen(out), "%s\n", (const char *)texts->items[index]);
    }
}

const struct model *try_model(const char *path, struct rt_import_options options)
{
    rt_scene_release(&model.scene);
    model = (struct model){0};
    struct rt_importer *importer = rt_importer_new(NULL);
    rt_importer_set_options(importer, options);
    if (rt_import_model(importer, &model.scene, path, &model.origin, &model.err)) {
        model.err.code = 0;
    }
    join(model.warnings, sizeof model.warnings, rt_importer_warnings(importer));
    join(model.inputs, sizeof model.inputs, &rt_importer_inputs(importer)->paths);
    rt_importer_free(importer);
    return &model;
}

const struct model *read_model(const char *path, const char *text)
{
    write_text(path, text);
    if (try_model(path, (struct rt_import_options){0})->err.code) {
        fail_msg("%s", model.err.message);
    }
    return &model;
}

static double area_of(const struct rt_mesh *mesh, uint32_t triangle)
{
    const uint32_t *corners = mesh->triangles[triangle];
    struct rt_vec3 first = mesh->positions[corners[0]];
    return rt_cross(rt_sub(mesh->positions[corners[1]], first), rt_sub(mesh->positions[corners[2]], first)).z / 2;
}

double signed_area(const struct rt_mesh *mesh)
{
    double sum = 0;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        sum += area_of(mesh, triangle);
    }
    return sum;
}

double unsigned_area(const struct rt_mesh *mesh)
{
    double sum = 0;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        sum += fabs(area_of(mesh, triangle));
    }
    return sum;
}
