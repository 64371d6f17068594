#include "common/scene/material.h"

#include "common/scene/records.h"

struct rt_material rt_material_black(void)
{
    struct rt_material material;
    rt_record_set_defaults(&RT_MATERIAL_RECORD, &material);
    return material;
}

struct rt_material rt_material_layered(void)
{
    struct rt_material material = rt_material_black();
    material.kind = RT_MATERIAL_LAYERED;
    material.diffuse = rt_vec3(1, 1, 1);
    material.refraction_index = 1.5F;
    material.roughness = 1;
    material.diffuse_mode = RT_DIFFUSE_MULTIPLY;
    material.normal_mode = RT_NORMAL_MAP_GREEN_UP;
    return material;
}
