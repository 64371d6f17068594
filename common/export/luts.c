/* Colour look-up tables, as .cube files beside the scene. */
#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/export/parts.h"
#include "common/scene/lut.h"

#include <stdlib.h>
#include <string.h>

void export_lut_key(struct exporter *exporter, const char *key, uint32_t lut)
{
    if (lut) {
        char *path = rt_format("%s/lut_%u.cube", rt_path_last_part(exporter->side_folder), lut);
        layout_text(&exporter->json, key, path);
        free(path);
    }
}

static void append_triple(struct rt_buffer *out, const char *keyword, const float values[3])
{
    rt_buffer_printf(out, "%s%.9g %.9g %.9g\n", keyword, values[0], values[1], values[2]);
}

/* Only the first table can have a domain that differs by channel. */
static void append_header(struct rt_buffer *out, const struct rt_lut_header *header)
{
    const struct rt_lut_domain *first = header->curve_size > 0 ? &header->curve : &header->cube;
    if (header->curve_size > 0) {
        rt_buffer_printf(out, "LUT_1D_SIZE %.0f\n", header->curve_size);
    }
    if (header->cube_side > 0) {
        rt_buffer_printf(out, "LUT_3D_SIZE %.0f\n", header->cube_side);
    }
    append_triple(out, "DOMAIN_MIN ", first->low);
    append_triple(out, "DOMAIN_MAX ", first->high);
    if (header->curve_size > 0 && header->cube_side > 0) {
        rt_buffer_printf(out, "LUT_3D_INPUT_RANGE %.9g %.9g\n", header->cube.low[0], header->cube.high[0]);
    }
}

bool export_lut_files(const struct exporter *exporter, struct rt_error *err)
{
    const struct rt_scene *scene = exporter->scene;
    bool ok = true;
    struct rt_lut_header header;
    for (size_t at = 0; ok && at < scene->lut_number_count; at += rt_lut_number_count(&header)) {
        memcpy(&header, scene->lut_numbers + at, sizeof header);
        struct rt_buffer content = {0};
        append_header(&content, &header);
        for (size_t index = RT_LUT_HEADER_NUMBERS; index < rt_lut_number_count(&header); index += 3) {
            append_triple(&content, "", scene->lut_numbers + at + index);
        }
        char *name = rt_format("lut_%zu.cube", at + 1);
        ok = export_side_file(exporter, name, &content, err);
        free(name);
        rt_buffer_release(&content);
    }
    return ok;
}
