#include "worker/render/kernel/light/light.h"

#include "worker/render/kernel/light/flat.h"
#include "worker/render/kernel/light/mesh.h"
#include "worker/render/kernel/light/swept.h"
#include "worker/render/kernel/surface/chart.h"
#include "worker/render/kernel/surface/coverage.h"

/* A sample before its source's colour is applied. */
struct beam {
    struct vvec3 direction, aim;
    vfloat distance, density, strength;
};

LANE_INLINE struct beam beam_of_sight(struct sight sight, vfloat share)
{
    return (struct beam){sight.direction, sight.direction, sight.distance * SHORT_OF_SOURCE, sight.density,
                         vonly(vabove_zero(sight.density), share / sight.density)};
}

LANE_INLINE void take_beam(const struct picks *picks, vmask lanes, struct beam own, struct beam *beam)
{
    if (picks->are_one) {
        *beam = own;
        return;
    }
    *beam = (struct beam){v3_select(lanes, own.direction, beam->direction), v3_select(lanes, own.aim, beam->aim),
                          vselect(lanes, own.distance, beam->distance), vselect(lanes, own.density, beam->density),
                          vselect(lanes, own.strength, beam->strength)};
}

LANE_INLINE struct beam point_beam(const struct picks *picks, const struct receiver *receiver, const struct draw *draw)
{
    struct source_row place = picks_row(picks, position);
    struct vvec3 point = picks_moved(picks, place.vector, *receiver->time);
    if (picks->any_traits & SOURCE_SQUARE) {
        struct vvec3 spot = v3_add_scaled(point, picks_row(picks, across).vector, offset_of(draw->u));
        spot = v3_add_scaled(spot, picks_row(picks, along).vector, offset_of(draw->v));
        point = picks_choose3(picks, SOURCE_SQUARE, spot, point);
    }
    struct vvec3 offset = v3_sub(point, *receiver->position);
    vfloat distance = v3_length(offset), inverse = 1.0F / distance, falloff = inverse * inverse;
    struct vvec3 direction = v3_scale(offset, inverse);
    if (picks->any_traits & SOURCE_SQUARE) {
        vfloat seen_area = place.last * vabs(v3_dot(direction, picks_row(picks, direction).vector));
        falloff = picks_choose(picks, SOURCE_SQUARE, falloff * seen_area, falloff);
    }
    return (struct beam){direction, v3_unit(v3_sub(point, *receiver->start)), distance, vsplat(0),
                         falloff * bulb_share(picks, direction, distance)};
}

LANE_INLINE struct beam sun_beam(const struct picks *picks, const struct draw *draw)
{
    struct vvec3 direction = v3_negate(picks_row(picks, direction).vector);
    struct beam beam = {direction, direction, vsplat(INFINITY), vsplat(0), vsplat(1)};
    if (picks->any_traits & SOURCE_ROUND) {
        vfloat height = picks_row(picks, position).last;
        struct basis frame = frame_about(direction);
        struct sight sight = {basis_to_world(&frame, cap_direction(*draw, height)), beam.distance, cap_density(height)};
        take_beam(picks, picks_with(picks, SOURCE_ROUND), beam_of_sight(sight, vsplat(1)), &beam);
    }
    return beam;
}

LANE_INLINE struct ball_view ball_view_from(const struct picks *picks, const struct receiver *receiver)
{
    struct source_row place = picks_row(picks, position);
    return ball_view_of(v3_sub(picks_moved(picks, place.vector, *receiver->time), *receiver->start), place.last);
}

LANE_INLINE struct beam ball_beam(const struct picks *picks, const struct receiver *receiver, const struct draw *draw)
{
    struct ball_view ball = ball_view_from(picks, receiver);
    struct sight sight = ball_sample(&ball, *draw);
    return beam_of_sight(sight, bulb_share(picks, sight.direction, ball.distance));
}

LANE_INLINE struct beam flat_beam(const struct picks *picks, const struct receiver *receiver, const struct draw *draw)
{
    struct vvec3 center = picks_moved(picks, picks_row(picks, position).vector, *receiver->time);
    struct flat_view flat = flat_view_of(picks, v3_sub(center, *receiver->start));
    vfloat share;
    struct sight sight = flat_sample(&flat, *draw, &share);
    return beam_of_sight(sight, share);
}

/* In the sphere's own space. */
static struct ball_view ellipsoid_view(const struct stage *stage, uint32_t object_index, const struct receiver *from)
{
    const struct rt_object *object = &stage->scene->objects[object_index];
    struct vvec3 start = object_point(object, &stage->placements[object_index], *from->start, *from->time);
    return ball_view_of(v3_sub(v3_splat(object->center), start), vsplat(object->radius));
}

/* As the scene format has it, the density is that in the sphere's own space, also when the sphere is stretched. */
static struct beam ellipsoid_beam(const struct stage *stage, uint32_t object_index, const struct receiver *receiver,
                                  const struct draw *draw)
{
    struct ball_view ball = ellipsoid_view(stage, object_index, receiver);
    struct sight sight = ball_sample(&ball, *draw);
    struct vvec3 direction = world_vector(&stage->scene->objects[object_index], &stage->placements[object_index],
                                          sight.direction, receiver->time);
    vfloat stretch = v3_length(direction);
    return beam_of_sight((struct sight){v3_scale(direction, 1.0F / stretch), sight.distance * stretch, sight.density},
                         vsplat(1));
}

/* Applies an object's emission texture and alpha at the sampled points. */
static void vary(const struct stage *stage, uint32_t object_index, const struct receiver *receiver,
                 const struct hit_packet *spot, vmask lanes, struct light_sample *sample)
{
    struct vvec3 position = v3_add_scaled(*receiver->start, sample->aim, sample->distance * (1 / SHORT_OF_SOURCE));
    struct object_hits on = {.stage = stage,
                             .scene = stage->scene,
                             .object = &stage->scene->objects[object_index],
                             .placement = &stage->placements[object_index],
                             .hits = spot,
                             .position = &position,
                             .time = receiver->time,
                             .lanes = lanes};
    struct vvec3 irradiance = v3_scale(sample->irradiance, coverage_of_hits(&on));
    if (hits_material(&on)->textures[RT_SLOT_EMISSION] != RT_NONE) {
        struct chart chart;
        chart_start(&chart, &on, false);
        irradiance = v3_mul(irradiance, chart_texel(&chart, hits_texture(&on, RT_SLOT_EMISSION)).color);
    }
    sample->irradiance = v3_select(lanes, irradiance, sample->irradiance);
}

/* Takes from `rest` the lanes that share a source. */
LANE_INLINE const struct source *take_source(const struct picks *picks, unsigned *rest, vmask *alike)
{
    const struct source *source = picks->are_one ? picks->first : picks->each[__builtin_ctz(*rest)];
    unsigned bits = picks->are_one ? *rest : 0;
    FOR_EACH_LANE(lane, picks->are_one ? 0 : *rest) {
        bits |= (unsigned)(picks->each[lane] == source) << lane;
    }
    *rest &= ~bits;
    *alike = vmask_of(bits);
    return source;
}

LANE_INLINE void sample_picks(const struct stage *stage, const struct picks *picks, const struct receiver *receiver,
                              const struct draw *draw, struct light_sample *sample)
{
    int32_t traits = picks->any_traits;
    struct beam beam = {v3_zero(), v3_zero(), vsplat(0), vsplat(0), vsplat(0)};
    struct hit_packet spot;
    vmask alike;
    if (traits & SOURCE_POINT) {
        take_beam(picks, picks_with(picks, SOURCE_POINT), point_beam(picks, receiver, draw), &beam);
    }
    if (traits & SOURCE_SUN) {
        take_beam(picks, picks_with(picks, SOURCE_SUN), sun_beam(picks, draw), &beam);
    }
    if (traits & SOURCE_BALL) {
        take_beam(picks, picks_with(picks, SOURCE_BALL), ball_beam(picks, receiver, draw), &beam);
    }
    if (traits & SOURCE_FLAT) {
        take_beam(picks, picks_with(picks, SOURCE_FLAT), flat_beam(picks, receiver, draw), &beam);
    }
    if (traits & SOURCE_MESH) {
        struct sight sight = mesh_sample(picks, receiver, *draw, &spot);
        take_beam(picks, picks_with(picks, SOURCE_MESH), beam_of_sight(sight, vsplat(1)), &beam);
    }
    for (unsigned rest = traits & SOURCE_ELLIPSOID ? vbits(picks_with(picks, SOURCE_ELLIPSOID)) : 0; rest;) {
        const struct source *source = take_source(picks, &rest, &alike);
        take_beam(picks, alike, ellipsoid_beam(stage, source->object_index, receiver, draw), &beam);
    }
    if (traits & SOURCE_UNBLOCKED) {
        /* Bounce rays would be blocked, so the samples take all of such a lamp's light. */
        beam.distance = picks_choose(picks, SOURCE_UNBLOCKED, vsplat(0), beam.distance);
        beam.density = picks_choose(picks, SOURCE_UNBLOCKED, vsplat(0), beam.density);
    }
    *sample = (struct light_sample){beam.direction, v3_scale(picks_row(picks, color).vector, beam.strength), beam.aim,
                                    beam.distance, beam.density};
    unsigned varied = traits & SOURCE_VARIES ? vbits(picks_with(picks, SOURCE_VARIES) & vabove_zero(beam.density)) : 0;
    while (varied) {
        const struct source *source = take_source(picks, &varied, &alike);
        vary(stage, source->object_index, receiver, &spot, alike, sample);
    }
}

void source_sample(const struct stage *stage, const struct source *source, const struct receiver *receiver,
                   const struct draw *draw, struct light_sample *sample)
{
    if (source->traits & SOURCE_SWEPT) {
        vint indices = visplat((int32_t)(source - stage->lighting.sources));
        sources_sample(stage, &indices, vmask_if(true), receiver, draw, sample);
        return;
    }
    struct picks picks = picks_of_one(source);
    sample_picks(stage, &picks, receiver, draw, sample);
}

/* With the traits as a constant, the loop is short enough for the processor to overlap the packets. */
LANE_INLINE void sample_plain(const struct stage *stage, const struct source *source, int32_t traits, unsigned packets,
                              const struct light_request *requests, struct light_sample *samples)
{
    struct picks picks = {.are_one = true, .first = source, .any_traits = traits};
    FOR_EACH_LANE(packet, packets) {
        sample_picks(stage, &picks, &requests[packet].receiver, &requests[packet].draw, &samples[packet]);
    }
}

void source_sample_packets(const struct stage *stage, const struct source *source, unsigned packets,
                           const struct light_request *requests, struct light_sample *samples)
{
    if (source->traits == SOURCE_POINT) {
        sample_plain(stage, source, SOURCE_POINT, packets, requests, samples);
    } else if (source->traits == (SOURCE_POINT | SOURCE_SQUARE)) {
        sample_plain(stage, source, SOURCE_POINT | SOURCE_SQUARE, packets, requests, samples);
    } else {
        FOR_EACH_LANE(packet, packets) {
            source_sample(stage, source, &requests[packet].receiver, &requests[packet].draw, &samples[packet]);
        }
    }
}

void sources_sample(const struct stage *stage, const vint *indices, vmask lanes, const struct receiver *receiver,
                    const struct draw *draw, struct light_sample *sample)
{
    struct swept_sources sources;
    vint chosen = viselect(lanes, *indices, visplat(0));
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) {
        sources.each[lane] = &stage->lighting.sources[chosen[lane]];
    }
    if (stage->lighting.is_swept) {
        swept_sources_move(&sources, receiver->time);
    }
    struct picks picks = picks_of_each(sources.each, lanes);
    sample_picks(stage, &picks, receiver, draw, sample);
}

vfloat source_density(const struct stage *stage, const struct source *source, const struct receiver *from,
                      const struct vvec3 *direction, vfloat distance, const vint *triangles, vmask lanes)
{
    struct picks picks = picks_of_one(source);
    if (source->traits & SOURCE_BALL) {
        return cap_density(ball_view_from(&picks, from).height);
    }
    if (source->traits & SOURCE_ELLIPSOID) {
        return cap_density(ellipsoid_view(stage, source->object_index, from).height);
    }
    struct triangle_corners corners = source->bend
                                          ? bend_corners(source->bend, CORNER_POSITION, triangles, from->time, lanes)
                                          : mesh_corners(source->mesh, source->mesh->positions, triangles, lanes);
    vint entries = viselect(lanes, *triangles, visplat(0));
    if (source->part->order) {
        entries = viselect(lanes, (vint)vgather(&source->glow->places->entry, 2 * entries), visplat(0));
    }
    vfloat chance = distribution_probability(&source->part->triangles, side_row_of(&picks, *from->start), entries);
    struct swept_sources room;
    if (source->keys) {
        picks = swept_picks_of(&room, source, from->time);
    }
    struct facet facet = facet_in_world(&picks, &corners, chance);
    return facet_density(&picks, &facet, *direction, distance);
}
