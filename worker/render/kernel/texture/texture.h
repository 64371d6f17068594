/* worker/render/kernel/texture/texture.h: the values of images, noise and checkerboards. Any lane may hold any number.
 */
#pragma once

#include "common/scene/scene.h"
#include "worker/render/kernel/sampling/maths.h"

/* A place on a surface: images go by u and v, the others by the point. */
struct texture_place {
    vfloat u, v;
    struct vvec3 point;
};

struct texture_slope {
    vfloat along_u, along_v;
};

/* Red is the low byte. */
LANE_INLINE struct vvec3 bytes_to_color(vint bytes)
{
    return (struct vvec3){vfloat_of(bytes & 255), vfloat_of(bytes >> 8 & 255), vfloat_of(bytes >> 16 & 255)};
}

#define color_undo_curve ISA_NAME(color_undo_curve)
#define image_nearest ISA_NAME(image_nearest)
#define texture_texel ISA_NAME(texture_texel)
#define texture_color ISA_NAME(texture_color)
#define texture_image_slope ISA_NAME(texture_image_slope)
#define texture_gradient ISA_NAME(texture_gradient)

struct vvec3 color_undo_curve(struct vvec3 color, enum rt_texture_curve curve);
/* u and v are kept in range. */
struct vvec3 image_nearest(const struct rt_image *image, vfloat u, vfloat v);
/* An image texture's filtered texel, undivided. */
struct vvec3 texture_texel(const struct rt_scene *scene, const struct rt_texture *texture, vfloat u, vfloat v);
struct vvec3 texture_color(const struct rt_scene *scene, const struct rt_texture *texture,
                           const struct texture_place *place);
/* The change in an image's mean channel from one texel to the next. */
struct texture_slope texture_image_slope(const struct rt_scene *scene, const struct rt_texture *texture, vfloat u,
                                         vfloat v);
/* Of noise; a checkerboard is flat. */
struct vvec3 texture_gradient(const struct rt_texture *texture, struct vvec3 point);
