#include "worker/render/kernel/integrator/batch.h"

#include "common/base/memory.h"
#include "worker/render/kernel/integrator/emission.h"
#include "worker/render/kernel/integrator/guides.h"
#include "worker/render/kernel/integrator/integrator.h"
#include "worker/render/kernel/integrator/light_passes.h"
#include "worker/render/kernel/texture/backdrop.h"

/* Exact for the small numbers of a batch. */
LANE_INLINE vint divide(vint dividend, uint32_t divisor)
{
    return vtruncate((vfloat_of(dividend) + 0.5F) * (1.0F / (float)divisor));
}

LANE_INLINE struct sample_packet samples_at(const struct batch_plan *plan, uint32_t splitting, uint32_t first_slot)
{
    vint pixel, path;
    if (plan->paths_per_pixel == 1) {
        pixel = (vint)vload(&plan->pixels[first_slot]);
        path = (vlane_index() + (int32_t)first_slot) * (int32_t)plan->counts_on;
    } else {
        vint slot = vlane_index() + (int32_t)first_slot, index = divide(slot, plan->paths_per_pixel);
        path = slot - index * (int32_t)plan->paths_per_pixel;
        if (plan->paths_per_pixel >= LANES) {
            /* At most two pixels, which two broadcasts fetch faster than a gather. */
            vmask in_first = vieq(index, visplat(index[0]));
            pixel = viselect(in_first, visplat(plan->pixels[index[0]]), visplat(plan->pixels[index[0] + 1]));
        } else {
            pixel = vigather(plan->pixels, index);
        }
    }
    return (struct sample_packet){
        .x = pixel & 0xffff,
        .y = (vint)((vuint)pixel >> 16),
        .number = (int32_t)plan->first_sample + (splitting == 1 ? path : divide(path, splitting)),
        .path_number = (int32_t)(plan->first_sample * splitting) + path,
    };
}

LANE_INLINE void store3(struct batch *batch, enum plane plane, uint32_t slot, struct vvec3 value)
{
    vstore(&batch->planes[plane][slot], value.x);
    vstore(&batch->planes[plane + 1][slot], value.y);
    vstore(&batch->planes[plane + 2][slot], value.z);
}

LANE_INLINE struct vvec3 load3(const struct batch *batch, enum plane plane, uint32_t slot)
{
    return (struct vvec3){vload(&batch->planes[plane][slot]), vload(&batch->planes[plane + 1][slot]),
                          vload(&batch->planes[plane + 2][slot])};
}

LANE_INLINE void add3(struct batch *batch, enum plane plane, const vint *slots, vmask lanes, const struct vvec3 *gain)
{
    uint32_t first = (uint32_t)(*slots)[0];
    if (vbits(lanes & vieq(*slots, vlane_index() + (int32_t)first)) == ALL_LANES) {
        store3(batch, plane, first, v3_add(load3(batch, plane, first), *gain));
        return;
    }
    FOR_EACH_LANE(lane, vbits(lanes & vnot(veq(vabs(gain->x) + vabs(gain->y) + vabs(gain->z), vsplat(0))))) {
        int32_t slot = (*slots)[lane];
        batch->planes[plane][slot] += gain->x[lane];
        batch->planes[plane + 1][slot] += gain->y[lane];
        batch->planes[plane + 2][slot] += gain->z[lane];
    }
}

static void store_passes(struct batch *batch, int packet, uint32_t slot)
{
    const struct group *group = &batch->group;
    const struct surface_packet *surface = &group->surfaces[packet];
    const struct hit_packet *hits = &group->hits[packet];
    vmask hit = surface->hit;
    vfloat along_gaze = v3_dot(group->paths[packet].direction,
                               camera_gaze(&batch->rig.camera->view, batch->rig.pan, group->paths[packet].time));
    vstore(&batch->planes[PLANE_COVER][slot], vonly(hit, vsplat(1)));
    vstore(&batch->planes[PLANE_DEPTH][slot], vonly(hit, hits->t * along_gaze + batch->rig.camera->view.clip_near));
    vstore(&batch->planes[PLANE_ID][slot], vfloat_of(hits->object + 1));
    store3(batch, PLANE_NORMAL, slot, v3_only(hit, surface->normal));
    store3(batch, PLANE_ALBEDO, slot, vany(hit) ? v3_only(hit, bsdf_albedo(&group->bsdfs[packet])) : v3_zero());
}

LANE_INLINE struct vvec3 with_background(const struct batch *batch, const struct sample_packet *samples, vmask hit,
                                         struct vvec3 color)
{
    const struct stage *stage = batch->group.rules->stage;
    if (batch->channels & 1U << RT_CHANNEL_ALPHA) {
        return v3_only(hit, color);
    }
    const struct rt_light *sky = stage->lighting.environment.light;
    if ((sky && !(sky->flags & RT_LIGHT_HIDDEN)) || !vany(vnot(hit))) {
        return color;
    }
    const struct rt_camera *camera = batch->rig.camera;
    struct vvec3 backdrop = backdrop_color(stage, vfloat_of(samples->x) / (float)camera->width,
                                           vfloat_of(samples->y) / (float)camera->height);
    return v3_select(hit, color, backdrop);
}

static void store_light_passes(struct batch *batch, int packet, uint32_t slot)
{
    const struct group *group = &batch->group;
    const struct sorted_light *light = &group->sorted[packet];
    for (int pass = 0; pass < LIGHT_PASS_COUNT; pass++) {
        struct vvec3 of_miss = pass == LIGHT_EMISSION ? load3(batch, PLANE_COLOR, slot) : v3_zero();
        store3(
            batch, PLANE_LIGHT + 3 * pass, slot,
            v3_select(group->surfaces[packet].hit, v3_mul(light->by_pass[pass], group->paths[packet].weight), of_miss));
    }
    for (uint32_t ray = 0; ray < 2; ray++) {
        vstore(&batch->diffuse_shares[0][ray * BATCH_SAMPLES + slot], light->diffuse_shares[ray].x);
        vstore(&batch->diffuse_shares[1][ray * BATCH_SAMPLES + slot], light->diffuse_shares[ray].y);
        vstore(&batch->diffuse_shares[2][ray * BATCH_SAMPLES + slot], light->diffuse_shares[ray].z);
    }
}

/* All planes but the colour, which is set already. */
static void store_other_planes(struct batch *batch, const struct sample_packet *samples, int packet, uint32_t slot)
{
    const struct group *group = &batch->group;
    vmask caught = group->mattes[packet].caught;
    struct vvec3 background = load3(batch, PLANE_COLOR, slot);
    if (batch_uses(batch, PLANE_CAUGHT)) {
        struct vvec3 sky = emission_of_misses(group->rules, &group->paths[packet], caught);
        struct vvec3 behind = v3_only(caught, with_background(batch, samples, vnot(caught), sky));
        vstore(&batch->planes[PLANE_CAUGHT][slot], vonly(caught, vsplat(1)));
        store3(batch, PLANE_BEHIND, slot, behind);
        background = v3_select(caught, behind, background);
    }
    if (batch_uses(batch, PLANE_COVER)) {
        store_passes(batch, packet, slot);
    }
    if (group->gathers_guides) {
        const struct guide_packet *guides = &group->guides[packet];
        vmask shows_surface = group->surfaces[packet].hit & vnot(caught);
        store3(batch, PLANE_GUIDE_ALBEDO, slot,
               v3_select(shows_surface, guides->albedo, guide_of_background(background)));
        store3(batch, PLANE_GUIDE_NORMAL, slot, guides->normal);
    }
    if (group->sorts_light) {
        store_light_passes(batch, packet, slot);
    }
}

static void trace_camera_rays(struct batch *batch, const struct batch_plan *plan, uint32_t first_slot, uint32_t count)
{
    struct group *group = &batch->group;
    struct sample_packet samples[GROUP_PACKETS];
    int packet_count = (int)(count + LANES - 1) / LANES;
    for (int packet = 0; packet == 0 || packet < packet_count; packet++) {
        uint32_t slot = first_slot + (uint32_t)packet * LANES;
        samples[packet] = samples_at(plan, batch->rig.camera->transport.splitting, slot);
        group->paths[packet].slot = vlane_index() + (int32_t)slot;
    }
    camera_start_paths(&batch->rig, samples, group->paths, packet_count);
    for (int packet = 0; group->rules->path_words > PATH_WORDS_PLAIN && packet < packet_count; packet++) {
        path_start_rest(&group->paths[packet], group->rules->path_words);
    }
    integrator_step(group, count, &batch->queue);
    for (int packet = 0; packet < packet_count; packet++) {
        uint32_t slot = first_slot + (uint32_t)packet * LANES;
        if (group->is_bare) {
            store3(batch, PLANE_UNSHADOWED, slot, group->radiance[packet]);
            continue;
        }
        vmask hit = group->surfaces[packet].hit | group->mattes[packet].held_out;
        store3(batch, PLANE_COLOR, slot, with_background(batch, &samples[packet], hit, group->radiance[packet]));
        if (batch->used_planes != plane_bits(PLANE_COLOR, 3)) {
            store_other_planes(batch, &samples[packet], packet, slot);
        }
    }
}

static void add_to_light_passes(struct batch *batch, int packet)
{
    const struct group *group = &batch->group;
    const struct path_packet *paths = &group->paths[packet];
    struct vvec3 share = {vgather(batch->diffuse_shares[0], paths->slot),
                          vgather(batch->diffuse_shares[1], paths->slot),
                          vgather(batch->diffuse_shares[2], paths->slot)};
    struct vvec3 by_pass[LIGHT_PASS_COUNT] = {0};
    light_passes_add(by_pass, group->radiance[packet], vhas_bits(paths->state, PATH_BEGAN_THROUGH), share);
    for (int pass = 0; pass < LIGHT_EMISSION; pass++) {
        add3(batch, PLANE_LIGHT + 3 * pass, &paths->slot, group->rays[packet].active, &by_pass[pass]);
    }
}

static void trace_queued_rays(struct batch *batch, uint32_t first, uint32_t count)
{
    struct group *group = &batch->group;
    for (uint32_t read = 0; read < count; read += LANES) {
        queue_read(&batch->queue, first + read, &group->paths[read / LANES]);
    }
    integrator_step(group, count, &batch->queue);
    for (int packet = 0; packet < group->packet_count; packet++) {
        const vint *slots = &group->paths[packet].slot;
        vmask active = group->rays[packet].active;
        add3(batch, group->is_bare ? PLANE_UNSHADOWED : PLANE_COLOR, slots, active, &group->radiance[packet]);
        if (group->gathers_guides) {
            add3(batch, PLANE_GUIDE_ALBEDO, slots, active, &group->guides[packet].albedo);
            add3(batch, PLANE_GUIDE_NORMAL, slots, active, &group->guides[packet].normal);
        }
        if (batch_uses(batch, PLANE_LIGHT) && !group->is_bare) {
            add_to_light_passes(batch, packet);
        }
    }
}

static bool any_is_caught(const struct batch *batch, uint32_t first_slot, uint32_t count)
{
    for (uint32_t slot = first_slot; slot < first_slot + count; slot++) {
        if (batch->planes[PLANE_CAUGHT][slot] > 0) {
            return true;
        }
    }
    return false;
}

/* Those to which second rays add, if there are any. */
static uint64_t planes_of_seconds(const struct batch *batch)
{
    uint64_t of_picture =
        plane_bits(PLANE_COLOR, 3) | plane_bits(PLANE_GUIDE_ALBEDO, PLANE_CAUGHT - PLANE_GUIDE_ALBEDO);
    uint64_t planes = batch->group.is_bare ? plane_bits(PLANE_UNSHADOWED, 3) : of_picture;
    return batch->group.rules->has_lenses ? planes & batch->used_planes : 0;
}

static void add_seconds(struct batch *batch, uint32_t slot_count)
{
    FOR_EACH_PLANE(plane, planes_of_seconds(batch))
    {
        for (float *first = batch->planes[plane]; first < batch->planes[plane] + slot_count; first += LANES) {
            vstore(first, vload(first) + vload(first + BATCH_SAMPLES));
        }
    }
}

static void trace_samples(struct batch *batch, const struct batch_plan *plan, bool is_bare)
{
    struct group *group = &batch->group;
    struct queue *queue = &batch->queue;
    uint32_t slot_count = plan->pixel_count * plan->paths_per_pixel;
    queue->word_count = group->rules->path_words;
    group->spread = RAYS_FROM_CAMERA;
    group->is_bare = is_bare;
    group->gathers_guides = batch_uses(batch, PLANE_GUIDE_ALBEDO) && !is_bare;
    group->sorts_light = batch_uses(batch, PLANE_LIGHT) && !is_bare;
    FOR_EACH_PLANE(plane, planes_of_seconds(batch))
    {
        memset(&batch->planes[plane][BATCH_SAMPLES], 0, (slot_count + LANES) * sizeof(float));
    }
    uint32_t step = (uint32_t)group->rules->group_packets * LANES;
    for (uint32_t first = 0; first < slot_count && !group->cancelled; first += step) {
        uint32_t count = RT_MIN(slot_count - first, step);
        if (!is_bare || any_is_caught(batch, first, count)) {
            trace_camera_rays(batch, plan, first, count);
        }
    }
    group->sorts_light = false;
    group->spread = group->rules->bounces ? RAYS_SCATTERED : RAYS_RELATED;
    while (queue->count && !group->cancelled) {
        uint32_t waiting = queue->count;
        queue_pad(queue);
        queue->count = 0;
        for (uint32_t first = 0; first < waiting && !group->cancelled; first += step) {
            trace_queued_rays(batch, first, RT_MIN(waiting - first, step));
        }
        if (!queue->count) {
            queue_resume(queue, slot_count);
        }
    }
    add_seconds(batch, slot_count);
    if (group->cancelled) {
        queue_clear(queue);
    }
}

/* Takes the catchers' light out of the picture. */
static void set_catchers_aside(struct batch *batch, uint32_t slot_count)
{
    uint64_t cleared =
        batch->used_planes & (plane_bits(PLANE_COLOR, 3) | plane_bits(PLANE_LIGHT, 3 * LIGHT_PASS_COUNT));
    for (uint32_t slot = 0; slot < slot_count; slot += LANES) {
        vmask caught = vabove_zero(vload(&batch->planes[PLANE_CAUGHT][slot]));
        store3(batch, PLANE_SHADOWED, slot, v3_only(caught, load3(batch, PLANE_COLOR, slot)));
        store3(batch, PLANE_UNSHADOWED, slot, v3_zero());
        FOR_EACH_PLANE(plane, cleared)
        {
            vstore(&batch->planes[plane][slot], vonly(vnot(caught), vload(&batch->planes[plane][slot])));
        }
    }
}

void batch_render(struct batch *batch, const struct batch_plan *plan)
{
    trace_samples(batch, plan, false);
    if (batch_uses(batch, PLANE_CAUGHT) && !batch->group.cancelled && !batch->group.trails) {
        set_catchers_aside(batch, plan->pixel_count * plan->paths_per_pixel);
        trace_samples(batch, plan, true);
    }
}

void batch_choose_planes(struct batch *batch, const struct rules *rules, uint32_t channels)
{
    const struct stage *stage = rules->stage;
    batch->channels = channels;
    batch->used_planes = plane_bits(PLANE_COLOR, channels == 1U << RT_CHANNEL_COLOR ? 3 : PLANE_ID + 1) |
                         plane_bits(PLANE_GUIDE_ALBEDO, channels & 1U << RT_CHANNEL_GUIDE_ALBEDO ? 6 : 0) |
                         plane_bits(PLANE_LIGHT, channels & 1U << RT_CHANNEL_DIFFUSE ? 3 * LIGHT_PASS_COUNT : 0) |
                         plane_bits(PLANE_CAUGHT, stage->traits & TRAIT_CATCHER ? PLANE_COUNT - PLANE_CAUGHT : 0);
    memset(batch->group.mattes, 0, (size_t)rules->group_packets * sizeof *batch->group.mattes);
}
