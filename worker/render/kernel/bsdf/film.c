#include "worker/render/kernel/bsdf/film.h"

#include "worker/render/kernel/bsdf/fresnel.h"

/* Of the light that goes to and fro in the film, this many round trips interfere. */
enum { ORDERS = 2 };

/* The Fourier transform of one Gaussian in the fit of the eye's response, over frequency. */
LANE_INLINE vfloat response(vfloat path_nm, float area, float cycles_per_nm, float fade_per_nm2)
{
    return area * angle_of_turns(path_nm * cycles_per_nm).cos * vexp(path_nm * path_nm * -fade_per_nm2);
}

/* The colour of two beams whose paths differ by this much, from -1 to 1 in each channel. */
LANE_INLINE struct vvec3 fringe(vfloat path_nm)
{
    vfloat x =
        response(path_nm, 0.84659F, 1.6810e-3F, 1.70855e-7F) + response(path_nm, 0.15387F, 2.2399e-3F, 1.78766e-7F);
    vfloat y = response(path_nm, 1.00022F, 1.7953e-3F, 3.67331e-7F);
    vfloat z = response(path_nm, 1.00112F, 2.2084e-3F, 2.61035e-7F);
    return (struct vvec3){3.2404542F * x - 1.5371385F * y - 0.4985314F * z,
                          -0.9692660F * x + 1.8760108F * y + 0.0415560F * z,
                          0.0556434F * x - 0.2040259F * y + 1.0572252F * z};
}

/* One channel of Airy's sum. `top` is the film's own reflectance. */
LANE_INLINE vfloat airy_sum(vfloat top, vfloat index, vfloat base, vfloat cos_inside, vfloat first, vfloat second)
{
    vfloat root = vsqrt(vclamp(base, 0, 0.9999F)), base_index = (1.0F + root) / (1.0F - root);
    vfloat bottom = fresnel_schlick(fresnel_head_on(base_index / index), cos_inside), passed = 1.0F - top;
    vfloat trip = vclamp(top * bottom, 1e-5F, 0.9999F), returned = passed * passed * bottom / (1.0F - trip);
    /* A reflection off a denser medium turns the phase by half a cycle. */
    vfloat step = vnegate_where(vge(base_index, index), vsqrt(trip));
    return vclamp(top + returned + 2.0F * (returned - passed) * step * (first + step * second), 0, 1);
}

struct vvec3 film_reflectance(const vfloat *film_index, const vfloat *thickness_nm, const struct vvec3 *base,
                              const vfloat *cosine)
{
    /* A film of no thickness is air. */
    vfloat thickness = vclamp(*thickness_nm, 0, 1e5F), fade = vmin(thickness * (1 / 0.03F), vsplat(1));
    vfloat index = vmix(vsplat(1), vclamp(*film_index, 1, 100), fade * fade * (3.0F - 2.0F * fade));
    vfloat cos_inside = refracted_cosine(1.0F / index, *cosine), top = fresnel_schlick(fresnel_head_on(index), *cosine);
    struct vvec3 fringes[ORDERS];
    for (int order = 0; order < ORDERS; order++) {
        fringes[order] = fringe((float)(2 * (order + 1)) * index * thickness * cos_inside);
    }
    return (struct vvec3){airy_sum(top, index, base->x, cos_inside, fringes[0].x, fringes[1].x),
                          airy_sum(top, index, base->y, cos_inside, fringes[0].y, fringes[1].y),
                          airy_sum(top, index, base->z, cos_inside, fringes[0].z, fringes[1].z)};
}
