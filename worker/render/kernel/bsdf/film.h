/* worker/render/kernel/bsdf/film.h: the colours of a thin film, as KHR_materials_iridescence has them from Belcour and
 * Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence", 2017. */
#pragma once

#include "worker/render/kernel/sampling/maths.h"

#define film_reflectance ISA_NAME(film_reflectance)

/* Of a film in air, over a base with the given head-on reflectance. */
struct vvec3 film_reflectance(const vfloat *film_index, const vfloat *thickness_nm, const struct vvec3 *base,
                              const vfloat *cosine);
