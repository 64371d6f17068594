/* The keys of a material whose _type is "layered". */
#include "common/import/course/course.h"

#include "common/import/text/number.h"
#include "common/scene/records.h"

#include <string.h>

/* A colour may be written as one number. */
static void read_field(struct reading *reading, const struct element *element, const struct rt_field *field,
                       struct rt_material *material)
{
    double values[3];
    size_t count = element && *rt_word_end(element->text) ? field->word_count : 1;
    if (!read_numbers(reading, element, values, count)) {
        return;
    }
    for (size_t index = 0; index < field->word_count; index++) {
        float value = (float)values[index < count ? index : 0];
        if (value < field->min || value > field->max) {
            reading_fail(reading, element, "%g is %s %g", value, value < field->min ? "below" : "above",
                         value < field->min ? field->min : field->max);
        }
        memcpy((char *)material + field->offset + index * sizeof value, &value, sizeof value);
    }
}

void layers_read(struct reading *reading, const struct element *element, struct rt_material *material)
{
    struct rt_material usual = rt_material_layered();
    material->diffuse = element_find(element, "DiffuseReflectance") ? material->diffuse : usual.diffuse;
    material->roughness = read_within(reading, element_find(element, "Roughness"), usual.roughness, 0, 1);
    material->refraction_index = read_amount(reading, element_find(element, "RefractionIndex"), usual.refraction_index);
    material->diffuse_mode = usual.diffuse_mode;
    material->normal_mode = usual.normal_mode;
    flags_read(reading, element, LAYER_FLAGS, &material->flags);
    for (const struct layer_key *key = LAYER_KEYS; key->name; key++) {
        read_field(reading, element_find(element, key->name), rt_record_field(&RT_MATERIAL_RECORD, key->tag), material);
    }
    material->layers.anisotropy_rotation = read_angle(reading, element_find(element, "AnisotropyRotation"));
}
