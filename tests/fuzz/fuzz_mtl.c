#include "common/import/mesh/mesh.h"
#include "common/import/model/parts.h"
#include "common/import/obj/looks.h"
#include "tests/fuzz/model.h"

/* Puts each of the library's materials on a square. */
static bool read_library(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    struct mtl_libraries libraries = {0};
    struct rt_images images = {0};
    bool ok = mtl_parse(&libraries, "assets/a.mtl", source->text, source->size, source, err);
    for (size_t index = 0; ok && index < libraries.count; index++) {
        struct rt_model_part part = {.material_index = looks_add(scene, &images, &libraries.materials[index], source)};
        rt_model_add_object(scene, part, rt_mesh_quad(rt_vec3(0, 0, 0), rt_vec3(1, 0, 0), rt_vec3(0, 1, 0)));
    }
    ok = ok && rt_images_load(&images, scene, source, err);
    for (size_t index = 0; ok && index < libraries.count; index++) {
        looks_finish(scene, &scene->materials[index], &libraries.materials[index], scene->meshes[index]);
    }
    rt_images_release(&images);
    mtl_release(&libraries);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_model(read_library, data, size);
    return 0;
}
