/* Wavefront OBJ: its statements, and an object for each pair of a name and a material. */
#include "common/base/memory.h"
#include "common/import/model/model.h"
#include "common/import/model/parts.h"
#include "common/import/obj/looks.h"
#include "common/import/obj/shapes.h"
#include "common/import/text/number.h"

#include <stdlib.h>

/* Names point into the file's text. */
struct part {
    const char *name, *material_name; /* the latter is NULL before the first usemtl */
};

struct reader {
    struct rt_scene *scene;
    const struct rt_source *source;
    struct obj_shapes shapes;
    struct mtl_libraries libraries;
    struct rt_images images;
    struct part *parts, current;
    size_t part_count, part_capacity;
    struct rt_map part_indices, group_numbers;
    uint32_t part_index; /* RT_NONE until the current part has a face */
    uint32_t group;
    bool has_objects; /* then they give the names, and groups do not */
};

static uint32_t current_part(struct reader *reader)
{
    if (reader->part_index == RT_NONE) {
        const char *material = reader->current.material_name;
        char *key = rt_format("%s\n%s", reader->current.name, material ? material : "\n");
        uint32_t *index = rt_map_entry(&reader->part_indices, key, strlen(key));
        free(key);
        if (*index == RT_NONE) {
            *index = (uint32_t)reader->part_count++;
            reader->parts = rt_grow(reader->parts, &reader->part_capacity, reader->part_count, sizeof *reader->parts);
            reader->parts[*index] = reader->current;
        }
        reader->part_index = *index;
    }
    return reader->part_index;
}

static uint32_t read_group(struct reader *reader, struct rt_line *line)
{
    const char *word = rt_line_word(line), *at = word;
    if (!word || strcasecmp(word, "off") == 0 || rt_number_read(&at) == 0) {
        return RT_GROUP_FLAT;
    }
    uint32_t *number = rt_map_entry(&reader->group_numbers, word, strlen(word));
    return *number = *number == RT_NONE ? (uint32_t)reader->group_numbers.count : *number;
}

static bool load_library(struct reader *reader, const char *name, struct rt_error *err)
{
    char *path = rt_model_find_file(reader->source, name, NULL, err);
    if (!path) {
        rt_model_warn(reader->source, "%s; its materials are plain grey", err->message);
    }
    bool ok = !path || mtl_load(&reader->libraries, path, reader->source, err);
    free(path);
    return ok;
}

/* A line may name several, and a name may hold blanks or be in quotes. */
static bool load_libraries(struct reader *reader, struct rt_line *line, struct rt_error *err)
{
    for (char *name = rt_line_name(line), *end; *(name = (char *)rt_skip_blanks(name)); name = end) {
        end = name[0] == '"' ? strchr(++name, '"') : name;
        while (end && *end && *end != '"' &&
               !(rt_is_blank(*end) && end - name >= 4 && strncasecmp(end - 4, ".mtl", 4) == 0)) {
            end++;
        }
        end = end ? end : strchr(name, 0);
        if (*end) {
            *end++ = 0;
        }
        if (!load_library(reader, name, err)) {
            return false;
        }
    }
    return true;
}

static void read_other(struct reader *reader, struct rt_line *line)
{
    /* These bear only on curves, or on how a modeller shows the file. */
    static const char *const UNUSED[] = {"vp", "mg", "lod", "bevel", "c_interp", "d_interp", "usemap", "maplib"};
    if (rt_line_is(line, "#mrgb")) {
        obj_read_paint(&reader->shapes, line);
    } else if (rt_line_is(line, "s")) {
        reader->group = read_group(reader, line);
    } else if (rt_line_is(line, "o") || rt_line_is(line, "g")) {
        reader->has_objects |= rt_line_is(line, "o");
        if (rt_line_is(line, "o") || !reader->has_objects) {
            reader->current.name = rt_line_name(line);
            reader->part_index = RT_NONE;
        }
    } else if (rt_line_is(line, "usemtl")) {
        reader->current.material_name = rt_line_name(line);
        reader->part_index = RT_NONE;
    } else if (rt_line_is(line, "l") || rt_line_is(line, "p")) {
        rt_model_warn(reader->source, "points and lines are not supported, and are left out");
    } else if (line->keyword[0] != '#') {
        for (size_t index = 0; index < RT_COUNT_OF(UNUSED); index++) {
            if (rt_line_is(line, UNUSED[index])) {
                return;
            }
        }
        rt_model_warn(reader->source, "\"%s\" lines are not supported, and are ignored", line->keyword);
    }
}

static bool on_line(void *context, struct rt_line *line, struct rt_error *err)
{
    struct reader *reader = context;
    if (rt_line_is(line, "f") || rt_line_is(line, "fo")) {
        return obj_read_face(&reader->shapes, line, current_part(reader), reader->group, err);
    }
    if (rt_line_is(line, "v")) {
        return obj_read_position(&reader->shapes, line, err);
    }
    if (rt_line_is(line, "vt")) {
        return obj_read_uv(&reader->shapes, line, err);
    }
    if (rt_line_is(line, "vn")) {
        return obj_read_normal(&reader->shapes, line, err);
    }
    if (rt_line_is(line, "mtllib")) {
        return load_libraries(reader, line, err);
    }
    read_other(reader, line);
    return true;
}

/* The place of the part's material in the libraries, or RT_NONE. */
static uint32_t find_material(const struct reader *reader, const struct part *part)
{
    const char *name = part->material_name;
    uint32_t index = name ? mtl_find(&reader->libraries, name) : RT_NONE;
    /* Blender writes (null) for none. */
    if (index == RT_NONE && name && *name && strcmp(name, "(null)") != 0 && reader->libraries.paths.count) {
        rt_model_warn(reader->source, "usemtl %.100s: no library defines it; it is plain grey", name);
    }
    return index;
}

/* `added` has, for each material of the libraries, one more than its index in the scene, or 0. */
static bool add_objects(struct reader *reader, uint32_t *added, struct rt_error *err)
{
    struct rt_model_part *parts = rt_alloc(reader->part_count, sizeof *parts);
    for (size_t index = 0; index < reader->part_count; index++) {
        uint32_t written = find_material(reader, &reader->parts[index]);
        if (written != RT_NONE && !added[written]) {
            added[written] =
                1 + looks_add(reader->scene, &reader->images, &reader->libraries.materials[written], reader->source);
        }
        parts[index].name = rt_scene_add_name(reader->scene, reader->parts[index].name);
        parts[index].material_index = written == RT_NONE ? RT_NONE : added[written] - 1;
    }
    bool ok = rt_model_add_parts(reader->scene, reader->source, &reader->shapes.faces, parts, reader->part_count, err);
    free(parts);
    return ok;
}

/* Without coordinates a map would give the whole surface one texel's colour, so the plain values serve better. */
static void drop_unplaced_maps(struct rt_scene *scene, const struct rt_source *source)
{
    bool *has_uvs = rt_alloc(scene->material_count, sizeof *has_uvs);
    for (const struct rt_object *object = scene->objects; object < scene->objects + scene->object_count; object++) {
        has_uvs[object->material_index] |= scene->meshes[object->mesh_index]->uvs[0] != NULL;
    }
    for (uint32_t index = 0; index < scene->material_count; index++) {
        struct rt_material *material = &scene->materials[index];
        for (int slot = 0; !has_uvs[index] && slot < RT_SLOT_COUNT; slot++) {
            if (material->textures[slot] != RT_NONE) {
                material->textures[slot] = RT_NONE;
                rt_model_warn(source, "usemtl %.100s: its faces have no texture coordinates, so its maps are not used",
                              rt_scene_name(scene, material->name));
            }
        }
    }
    free(has_uvs);
}

static bool load_images(struct reader *reader, uint32_t *added, struct rt_error *err)
{
    struct rt_scene *scene = reader->scene;
    for (size_t index = 0; index < reader->libraries.count; index++) {
        looks_want_images(scene, &reader->images, &reader->libraries.materials[index]);
    }
    drop_unplaced_maps(scene, reader->source);
    if (!rt_images_load(&reader->images, scene, reader->source, err)) {
        return false;
    }
    /* Every part has a face, so its object has its index. */
    for (size_t index = 0; index < reader->part_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        const char *name = reader->parts[index].material_name;
        uint32_t written = name ? mtl_find(&reader->libraries, name) : RT_NONE;
        if (written != RT_NONE && added[written] && scene->meshes[object->mesh_index]->uvs[0]) {
            looks_finish(scene, &scene->materials[object->material_index], &reader->libraries.materials[written],
                         scene->meshes[object->mesh_index]);
            added[written] = 0;
        }
    }
    rt_model_prefer_textures(scene);
    return true;
}

bool rt_read_obj(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    struct reader reader = {
        .scene = scene, .source = source, .current.name = "", .part_index = RT_NONE, .group = RT_GROUP_BY_ANGLE};
    bool ok =
        rt_lines_read(source->text, source->size, on_line, &reader, err) && obj_shapes_finish(&reader.shapes, err);
    uint32_t *added = rt_alloc(reader.libraries.count, sizeof *added);
    ok = ok && add_objects(&reader, added, err);
    obj_shapes_release(&reader.shapes);
    ok = ok && load_images(&reader, added, err);
    free(added);
    free(reader.parts);
    mtl_release(&reader.libraries);
    rt_images_release(&reader.images);
    rt_map_release(&reader.part_indices);
    rt_map_release(&reader.group_numbers);
    return ok;
}
