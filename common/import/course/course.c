#include "common/import/course/course.h"

#include <string.h>

uint32_t name_of(struct course *course, const struct element *element)
{
    const struct element *name = element_find(element, "_name");
    if (!name) {
        return 0;
    }
    uint32_t *known = rt_map_entry(&course->names, name->text, name->length);
    *known = *known == RT_NONE ? rt_scene_add_name(course->scene, name->text) : *known;
    return *known;
}

void flags_read(struct reading *reading, const struct element *element, const struct flag_key *keys, uint32_t *flags)
{
    for (const struct flag_key *key = keys; key->name; key++) {
        const struct element *given = element_find(element, key->name);
        if (given) {
            *flags = read_flag(reading, given, false) ? *flags | key->bit : *flags & ~key->bit;
        }
    }
}

static void settings_read(struct course *course)
{
    struct reading *reading = &course->reading;
    const struct element *root = course->root;
    struct rt_settings *settings = &course->scene->settings;
    settings->background = read_vector(reading, element_find(root, "BackgroundColor"));
    settings->background_texture = RT_NONE;
    /* The triangle test is watertight, and needs no tolerance. */
    element_find(root, "IntersectionTestEpsilon");
    if (read_flag(reading, element_find(root, "BackgroundInReflections"), false)) {
        settings->flags |= RT_BACKGROUND_IN_REFLECTIONS;
    }
    FOR_EACH_CHILD(warning, root, "Warning") {
        rt_warnings_add(reading->source->warnings, "%s", warning->text);
    }
}

/* The course's rule is the default, but layered surfaces need to know their true sides. */
static void ray_offset_read(struct course *course)
{
    static const char *const OFFSETS[] = {"shading", "geometry", NULL};
    struct rt_scene *scene = course->scene;
    const struct element *given = element_find(course->root, "RayOffset");
    bool is_by_geometry = read_choice(&course->reading, given, OFFSETS);
    for (uint32_t index = 0; !given && index < scene->material_count; index++) {
        is_by_geometry = is_by_geometry || scene->materials[index].kind == RT_MATERIAL_LAYERED;
    }
    scene->settings.flags |= is_by_geometry ? RT_OFFSET_BY_GEOMETRY : 0;
    scene->settings.ray_epsilon = read_amount(&course->reading, element_find(course->root, "ShadowRayEpsilon"),
                                              is_by_geometry && course->has_layered ? 0 : 1e-3F);
}

static void objects_read(struct course *course)
{
    const struct element *objects = element_find(course->root, "Objects");
    size_t count = 0;
    for (const struct element *child = objects ? objects->child : NULL; child; child = child->next) {
        count++;
    }
    if (reading_within_limit(&course->reading, objects, count, RT_OBJECTS_MAX, "objects")) {
        vertices_read(&course->reading, course->root, &course->vertices);
        mesh_objects_read(course, objects);
        shapes_read(course, objects);
        models_read(course, objects);
    }
}

static bool fail_without_scene(const struct element *top, bool is_xml, struct rt_error *err)
{
    const struct element *first = top->child;
    if (first && strcmp(first->name, "Scene") != 0) {
        return rt_fail(err, RT_INVALID, "is not a scene: it starts with \"%.60s\", not \"Scene\"", first->name);
    }
    return rt_fail(err, RT_INVALID, "is not a scene: it needs %s",
                   is_xml ? "a <Scene> with a camera in it" : "{\"Scene\": {...}} with a camera in it");
}

static bool course_read(struct rt_scene *scene, const struct rt_source *source, bool is_xml, struct rt_error *err)
{
    static void (*const STEPS[])(struct course *) = {
        settings_read,   transforms_read,      rig_read,     cameras_read,      textures_read,
        lights_read,     materials_read,       clips_read,   cameras_read_time, objects_read,
        ray_offset_read, textures_load_images, clips_finish,
    };
    struct rt_arena arena = {0};
    struct element *top = is_xml ? element_parse_xml(&arena, source->text, source->size, err)
                                 : element_parse_json(&arena, source->text, source->size, err);
    struct course course = {
        .reading = {source, err, false}, .scene = scene, .root = element_find(top, "Scene"), .is_xml = is_xml};
    bool ok = top && (course.root || fail_without_scene(top, is_xml, err));
    for (size_t step = 0; ok && step < sizeof STEPS / sizeof *STEPS; step++) {
        STEPS[step](&course);
        ok = !course.reading.has_failed;
    }
    if (ok) {
        reading_warn_of_unread(&course.reading, top);
    }
    transforms_release(&course.transforms);
    textures_release(&course.textures);
    vertices_release(&course.vertices);
    rig_release(&course.rig);
    ids_release(&course.material_ids);
    rt_map_release(&course.derived_materials);
    rt_map_release(&course.file_meshes);
    rt_map_release(&course.names);
    rt_arena_release(&arena);
    return ok;
}

bool rt_read_json_scene(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    return course_read(scene, source, false, err);
}

bool rt_read_xml_scene(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    return course_read(scene, source, true, err);
}
