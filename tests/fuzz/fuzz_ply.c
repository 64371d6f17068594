#include "common/import/mesh/mesh.h"
#include "common/import/ply/ply.h"
#include "common/scene/validate.h"
#include "tests/fuzz/model.h"

#include <assert.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_terminated_copy(data, size);
    struct rt_error err = {0};
    struct rt_mesh *mesh = rt_ply_parse(text, size, NULL, &err);
    if (mesh) {
        bool was_valid = rt_mesh_validate(mesh, &err);
        rt_mesh_smooth(mesh);
        bool is_valid = rt_mesh_validate(mesh, &err);
        assert(was_valid && is_valid && mesh->triangle_count > 0);
    } else {
        assert(err.code && err.message[0]);
    }
    rt_mesh_drop(mesh);
    free(text);
    fuzz_model(rt_read_ply, data, size);
    return 0;
}
