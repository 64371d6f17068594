#include "worker/render/kernel/integrator/batch.h"

#include "common/base/memory.h"
#include "worker/render/kernel/integrator/integrator.h"
#include "worker/render/kernel/texture/backdrop.h"

/* Exact for the small numbers of a batch. */
LANE_INLINE vint divide(vint dividend, uint32_t divisor)
{
    return vtruncate((vfloat_of(dividend) + 0.5F) * (1.0F / (float)divisor));
}

LANE_INLINE struct sample_packet samples_at(const struct batch_plan *plan, uint32_t splitting, uint32_t first_slot)
{
    vint pixel, path = visplat(0);
    if (plan->paths_per_pixel == 1) {
        pixel = (vint)vload(&plan->pixels[first_slot]);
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

static void store_passes(struct batch *batch, int packet, uint32_t slot)
{
    const struct group *group = &batch->group;
    const struct surface_packet *surface = &group->surfaces[packet];
    const struct hit_packet *hits = &group->hits[packet];
    vmask hit = surface->hit;
    vfloat along_gaze = v3_dot(group->paths[packet].direction, v3_splat(batch->rig.camera->view.forward));
    vstore(&batch->planes[PLANE_ALPHA][slot], vonly(hit, vsplat(1)));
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
    for (int packet = 0; group->rules->path_words > PATH_WORDS_WITH_CONE && packet < packet_count; packet++) {
        path_start_rest(&group->paths[packet]);
    }
    integrator_step(group, count, &batch->queue);
    for (int packet = 0; packet < packet_count; packet++) {
        uint32_t slot = first_slot + (uint32_t)packet * LANES;
        vmask hit = group->surfaces[packet].hit;
        store3(batch, PLANE_COLOR, slot, with_background(batch, &samples[packet], hit, group->radiance[packet]));
        if (batch->channels != 1U << RT_CHANNEL_COLOR) {
            store_passes(batch, packet, slot);
        }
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
        const struct vvec3 *gain = &group->radiance[packet];
        vmask gives = group->rays[packet].active & vnot(veq(vabs(gain->x) + vabs(gain->y) + vabs(gain->z), vsplat(0)));
        FOR_EACH_LANE(lane, vbits(gives)) {
            int32_t slot = group->paths[packet].slot[lane];
            batch->planes[PLANE_COLOR][slot] += gain->x[lane];
            batch->planes[PLANE_COLOR + 1][slot] += gain->y[lane];
            batch->planes[PLANE_COLOR + 2][slot] += gain->z[lane];
        }
    }
}

void batch_render(struct batch *batch, const struct batch_plan *plan)
{
    struct group *group = &batch->group;
    struct queue *queue = &batch->queue;
    uint32_t slot_count = plan->pixel_count * plan->paths_per_pixel;
    queue->word_count = group->rules->path_words;
    group->spread = RAYS_FROM_CAMERA;
    for (uint32_t first = 0; first < slot_count && !group->cancelled; first += GROUP_RAYS) {
        trace_camera_rays(batch, plan, first, RT_MIN(slot_count - first, GROUP_RAYS));
    }
    group->spread = group->rules->bounces ? RAYS_SCATTERED : RAYS_RELATED;
    while (queue->count && !group->cancelled) {
        uint32_t waiting = queue->count;
        queue_pad(queue);
        queue->count = 0;
        for (uint32_t first = 0; first < waiting && !group->cancelled; first += GROUP_RAYS) {
            trace_queued_rays(batch, first, RT_MIN(waiting - first, GROUP_RAYS));
        }
        if (!queue->count) {
            queue_resume(queue, slot_count);
        }
    }
    if (group->cancelled) {
        queue_clear(queue);
    }
}
