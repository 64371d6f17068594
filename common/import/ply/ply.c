#include "common/import/ply/ply.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/assets/images.h"
#include "common/import/limits.h"
#include "common/import/model/model.h"
#include "common/import/model/parts.h"
#include "common/import/ply/body.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Moves the arrays out of faces whose normals and coordinates go with their positions. */
static struct rt_mesh *take_mesh(struct rt_faces *faces)
{
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = faces->position_count;
    mesh->triangle_count = faces->triangle_count;
    mesh->positions = faces->positions;
    mesh->normals = faces->normals;
    mesh->uvs[0] = faces->uvs;
    mesh->colors = faces->colors;
    mesh->triangles = faces->triangles;
    faces->positions = faces->normals = NULL;
    faces->uvs = NULL;
    faces->colors = NULL;
    faces->triangles = NULL;
    return mesh;
}

struct rt_mesh *rt_ply_parse(const char *data, size_t size, struct rt_pool *pool, struct rt_error *err)
{
    struct ply_body body;
    bool ok = ply_body_parse(&body, data, size, false, pool, err) && rt_faces_cut_concave(&body.faces, err);
    struct rt_mesh *mesh = ok ? take_mesh(&body.faces) : NULL;
    ply_body_release(&body);
    return mesh;
}

/* Refuses a huge file by its header, before it is read. Trouble with the file itself is rt_read_file's to report. */
static bool check_huge_file(const char *path, struct rt_error *err)
{
    enum { HUGE_BYTES = 64 * RT_PLY_HEADER_BYTES_MAX };
    struct stat status;
    int fd = stat(path, &status) == 0 && status.st_size > HUGE_BYTES ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) {
        return true;
    }
    char *start = rt_alloc(RT_PLY_HEADER_BYTES_MAX + 1, 1);
    struct ply_header header = {0};
    bool ok = !rt_read_all(fd, start, RT_PLY_HEADER_BYTES_MAX) ||
              ply_header_parse(&header, start, RT_PLY_HEADER_BYTES_MAX, (size_t)status.st_size, err) ||
              rt_wrap(err, "%s", path);
    ply_header_release(&header);
    free(start);
    close(fd);
    return ok;
}

bool rt_ply_read_file(struct rt_buffer *out, const char *path, struct rt_error *err)
{
    return check_huge_file(path, err) && rt_read_file(out, path, RT_PLY_FILE_BYTES_MAX, err);
}

struct rt_mesh *rt_ply_load_mesh(const char *path, struct rt_pool *pool, struct rt_error *err)
{
    struct rt_buffer file = {0};
    struct rt_mesh *mesh = NULL;
    if (rt_ply_read_file(&file, path, err) && !(mesh = rt_ply_parse((const char *)file.data, file.size, pool, err))) {
        rt_wrap(err, "%s", path);
    }
    rt_buffer_release(&file);
    return mesh;
}

/* Whether the vertices can be the mesh's as they are, which spares a large scan a pass over its corners. */
static bool is_whole_mesh(const struct ply_body *body)
{
    const struct rt_faces *faces = &body->faces;
    bool is_whole = faces->normals && !faces->face_colors && !faces->uv_corners && !body->header.texture_names.count;
    for (uint32_t index = 0; is_whole && index < faces->position_count; index++) {
        is_whole = !rt_is_zero(faces->normals[index]);
    }
    return is_whole;
}

static bool add_whole_mesh(struct rt_scene *scene, const struct rt_source *source, struct rt_faces *faces,
                           struct rt_error *err)
{
    rt_faces_rebase(faces, source->origin);
    if (!rt_faces_cut_concave(faces, err)) {
        return false;
    }
    struct rt_model_part part = {.material_index = rt_model_add_plain_material(scene, faces)};
    rt_model_add_object(scene, part, take_mesh(faces));
    return true;
}

static void *copy_of_triangles(const struct rt_faces *faces)
{
    size_t count = faces->triangle_count;
    return memcpy(rt_alloc_bulk(count, sizeof *faces->triangles), faces->triangles, count * sizeof *faces->triangles);
}

/* MeshLab writes both kinds of colour where only one was ever set. Leaves the faces' if the vertices' do not vary. */
static void choose_colors(struct rt_faces *faces)
{
    if (faces->colors && faces->face_colors &&
        memcmp(faces->colors, faces->colors + 1, (faces->position_count - 1) * sizeof *faces->colors) != 0) {
        free(faces->face_colors);
        faces->face_colors = NULL;
    }
}

static void index_corners(struct ply_body *body)
{
    struct rt_faces *faces = &body->faces;
    faces->normal_corners = faces->normals ? copy_of_triangles(faces) : NULL;
    if (body->corner_uvs) {
        free(faces->uvs);
        faces->uvs = body->corner_uvs;
        body->corner_uvs = NULL;
        return;
    }
    free(faces->uv_corners);
    faces->uv_corners = faces->uvs ? copy_of_triangles(faces) : NULL;
    /* For the file's own texture, v runs up the image. */
    for (uint32_t index = 0; faces->uvs && body->header.texture_names.count && index < faces->position_count; index++) {
        faces->uvs[index][1] = 1 - faces->uvs[index][1];
    }
}

static uint32_t add_textured_material(struct rt_scene *scene, struct rt_images *images, const char *name)
{
    struct rt_image_request request = {.name = name, .place = "TextureFile"};
    struct rt_texture texture = rt_model_texture(rt_images_want(images, scene, request), RT_CURVE_SRGB);
    struct rt_material material = rt_model_plain_material();
    material.diffuse = rt_vec3(1, 1, 1);
    material.textures[RT_SLOT_DIFFUSE] = rt_scene_add_texture(scene, &texture);
    return rt_scene_add_material(scene, &material);
}

/* A part for each texture, and one more for the faces that have none. */
static bool add_parts(struct rt_scene *scene, const struct rt_source *source, struct ply_body *body,
                      struct rt_error *err)
{
    const struct rt_list *names = &body->header.texture_names;
    choose_colors(&body->faces);
    index_corners(body);
    struct rt_images images = {0};
    struct rt_model_part *parts = rt_alloc(names->count + 1, sizeof *parts);
    for (size_t index = 0; index <= names->count; index++) {
        bool is_textured = index < names->count && body->faces.uvs;
        parts[index].material_index =
            is_textured ? add_textured_material(scene, &images, names->items[index]) : RT_NONE;
    }
    bool ok = rt_model_add_parts(scene, source, &body->faces, parts, names->count + 1, err) &&
              rt_images_load(&images, scene, source, err);
    rt_model_prefer_textures(scene);
    rt_images_release(&images);
    free(parts);
    return ok;
}

bool rt_read_ply(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    struct ply_body body;
    bool ok =
        ply_body_parse(&body, source->text, source->size, true, source->pool, err) &&
        (is_whole_mesh(&body) ? add_whole_mesh(scene, source, &body.faces, err) : add_parts(scene, source, &body, err));
    ply_body_release(&body);
    return ok;
}
