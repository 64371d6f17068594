#include "common/film/looks.h"
#include "common/import/assets/cube.h"
#include "common/scene/lut.h"
#include "common/scene/validate.h"
#include "tests/fuzz/import.h"

#include <assert.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_terminated_copy(data, size);
    struct rt_scene scene = {0};
    struct rt_camera camera = {.output_count = 1};
    struct rt_error err = {0};
    if (rt_cube_read(&scene, text, size, &camera.outputs[0].tonemap.look_lut, &err)) {
        assert(rt_table_validate(&scene, RT_TABLE_LUTS, &err));
        assert(rt_camera_attach_luts(&camera, scene.lut_numbers, scene.lut_number_count, &err));
        double color[3] = {-1, 0.3, 1e38};
        rt_look_up(scene.lut_numbers, color);
        assert(isfinite(color[0] + color[1] + color[2]));
    } else {
        assert(err.code && err.message[0] && !scene.lut_number_count);
    }
    rt_scene_release(&scene);
    free(text);
    return 0;
}
