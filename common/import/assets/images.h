/* common/import/assets/images.h: the images that a scene's file names or holds. A zeroed set is empty.
 *
 * A reader asks for each as it meets it, and loads them all at the end. */
#pragma once

#include "common/import/source.h"

/* The texts are copied. The bytes are borrowed until the images are loaded. */
struct rt_image_request {
    const char *name, *second_folder; /* these three are those of struct rt_asset_search */
    bool is_exact;
    const void *bytes; /* a whole image file, where there is no name */
    size_t size;
    bool is_on_byte_scale; /* its textures' normalizers are meant for texels of 0 to 255, even if it has 16 bits */
    const char *place;     /* in the scene's file, for messages */
};

struct rt_images {
    struct rt_wanted_image *wanted;
    size_t count, capacity;
    struct rt_map indices; /* in the scene, by request */
};

/* An index for a texture or an environment. The scene's image there is NULL until it is loaded. */
uint32_t rt_images_want(struct rt_images *images, struct rt_scene *scene, struct rt_image_request request);

/* Reads, on the source's pool and through its cache, the images that the scene's objects, lights and background use.
 * One that is missing or unreadable is an error, or a warning if the options allow that.
 *
 * The textures whose images were not read are then removed, which renumbers textures and images and empties slots.
 * A texture of a <UDIM> name becomes a set of tiles. A normalizer of 0 becomes the white of the texture's image, and
 * if that holds floats, the curve becomes linear. */
bool rt_images_load(struct rt_images *images, struct rt_scene *scene, const struct rt_source *source,
                    struct rt_error *err);
void rt_images_release(struct rt_images *images);
