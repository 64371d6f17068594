/* A manifest is [1, settings, objects, materials, textures, lights, meshes, images], and a section [record_bytes,
 * [part, ...]]. Records are bare rows, whose columns are frozen here. Meshes and images are as in format 2. */
#include "proto/bundle/format1.h"

#include "common/base/memory.h"

static const struct rt_column SETTINGS[] = {{1, 1}, {2, 1}, {3, 3}, {4, 3}, {5, 1}};
static const struct rt_column OBJECT[] = {{1, 1}, {2, 1}, {3, 1}, {4, 1}, {5, 12},
                                          {6, 3}, {7, 3}, {8, 3}, {9, 1}, {10, 1}};
static const struct rt_column MATERIAL[] = {
    {1, 1},  {2, 1},  {3, 1},  {4, 3},   {5, 3},   {6, 3},   {7, 3},   {8, 3},   {9, 3},   {10, 3}, {11, 1}, {12, 1},
    {13, 1}, {14, 1}, {15, 1}, {100, 1}, {101, 1}, {102, 1}, {103, 1}, {104, 1}, {105, 1}, {16, 1}, {17, 1}};
static const struct rt_column TEXTURE[] = {{1, 1}, {2, 1}, {3, 1},  {4, 1},  {5, 1},  {6, 1}, {7, 1},
                                           {8, 1}, {9, 1}, {10, 1}, {11, 1}, {12, 3}, {13, 3}};
static const struct rt_column LIGHT[] = {{1, 1}, {2, 3}, {3, 3}, {4, 3},  {5, 3}, {6, 1},
                                         {7, 1}, {8, 1}, {9, 1}, {10, 1}, {11, 1}};
static const struct rt_column CAMERA[] = {{1, 3},  {2, 3},  {3, 3},  {4, 3},  {5, 3},  {6, 1},  {7, 1},
                                          {8, 1},  {9, 1},  {10, 1}, {11, 1}, {12, 1}, {13, 3}, {14, 1},
                                          {15, 1}, {16, 4}, {17, 1}, {18, 1}, {19, 1}, {20, 1}, {21, 1},
                                          {22, 1}, {23, 1}, {24, 1}, {25, 1}, {26, 1}, {27, 1}, {28, 1}};
static const struct rt_column OUTPUT[] = {{1, 1}, {2, 1}, {3, 1}, {4, 1},  {5, 1}, {6, 1},
                                          {7, 1}, {8, 1}, {9, 1}, {10, 1}, {11, 1}};

static const struct layout {
    const struct rt_record_kind *kind;
    const struct rt_column *columns;
    size_t column_count;
} LAYOUTS[] = {
    {&RT_SETTINGS_RECORD, SETTINGS, RT_COUNT_OF(SETTINGS)}, {&RT_OBJECT_RECORD, OBJECT, RT_COUNT_OF(OBJECT)},
    {&RT_MATERIAL_RECORD, MATERIAL, RT_COUNT_OF(MATERIAL)}, {&RT_TEXTURE_RECORD, TEXTURE, RT_COUNT_OF(TEXTURE)},
    {&RT_LIGHT_RECORD, LIGHT, RT_COUNT_OF(LIGHT)},          {&RT_CAMERA_RECORD, CAMERA, RT_COUNT_OF(CAMERA)},
    {&RT_OUTPUT_RECORD, OUTPUT, RT_COUNT_OF(OUTPUT)},
};

void format1_unpack_sections(struct manifest *manifest, struct unpack_list *fields)
{
    static const uint32_t SECTIONS[] = {RT_TABLE_OBJECTS, RT_TABLE_MATERIALS, RT_TABLE_TEXTURES,
                                        RT_TABLE_LIGHTS,  SECTION_MESHES,     SECTION_IMAGES};
    manifest_unpack_parts(manifest, SECTION_SETTINGS, fields, 1);
    for (size_t index = 0; index < RT_COUNT_OF(SECTIONS); index++) {
        struct unpack_list pair = unpack_list(fields);
        unpack_uint(&pair, UINT32_MAX);
        struct unpack_list parts = unpack_list(&pair);
        manifest_unpack_parts(manifest, SECTIONS[index], &parts, parts.left_count);
    }
}

bool format1_open_rows(struct rt_rows *out, const struct rt_record_kind *kind, struct rt_bytes bytes,
                       struct rt_error *err)
{
    const struct layout *layout = LAYOUTS;
    while (layout->kind != kind) {
        layout++;
    }
    size_t row_bytes = 0;
    for (size_t index = 0; index < layout->column_count; index++) {
        row_bytes += layout->columns[index].word_count * sizeof(uint32_t);
    }
    if (!row_bytes || bytes.size % row_bytes) {
        return rt_fail(err, RT_PROTOCOL, "a part does not hold whole records");
    }
    *out = (struct rt_rows){(const uint8_t *)layout->columns, bytes.data, layout->column_count, bytes.size / row_bytes};
    return true;
}

/* One texture held both roughness and metal, and the "ggx" kind was a dielectric of index 1.5 whatever its field said.
 */
static void upgrade_material(struct rt_material *material)
{
    material->textures[RT_SLOT_METALLIC] = material->textures[RT_SLOT_ROUGHNESS];
    if (material->kind == RT_MATERIAL_LAYERED) {
        material->refraction_index = 1.5F;
    }
}

void format1_upgrade(const struct rt_record_kind *kind, void *record)
{
    if (kind == &RT_MATERIAL_RECORD) {
        upgrade_material(record);
    } else if (kind == &RT_TEXTURE_RECORD) {
        struct rt_texture *texture = record;
        texture->wrap_v = texture->wrap;
    }
}
