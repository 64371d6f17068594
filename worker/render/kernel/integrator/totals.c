#include "worker/render/kernel/integrator/totals.h"

#include "common/base/memory.h"

/* A run of samples is stratified, so the scatter of many runs tells a pixel's error. That of a few is mostly chance, so
 * it is weighed against a guess that counts as this many: the share of the samples' variance that is usually left. */
enum { RUN_SAMPLES = 8, GUESSED_RUNS = 20 };
#define SAMPLE_VARIANCE_SHARE (1.0 / 3)
/* A pixel with fewer samples must beat the target by their ratio. Noisy pixels cost more a sample and gain less from
 * one, so counts that differ less than the noise does leave a frame the least error for its time. */
#define TRUSTED_SAMPLES 96.0

static inline double slot_brightness(const struct batch *batch, enum plane plane, uint32_t slot)
{
    return (double)batch->planes[plane][slot] + batch->planes[plane + 1][slot] + batch->planes[plane + 2][slot];
}

static inline double brightness_of(const struct pixel_total *total, enum plane plane)
{
    return total->planes[plane] + total->planes[plane + 1] + total->planes[plane + 2];
}

static void add_run(struct pixel_total *total, const struct batch *batch, uint32_t first_slot, uint32_t count)
{
    double brightness_sum = 0, lack_sum = 0;
    for (uint32_t slot = first_slot; slot < first_slot + count; slot++) {
        double brightness = slot_brightness(batch, PLANE_COLOR, slot);
        brightness_sum += brightness;
        total->brightness_squares.of_samples += brightness * brightness;
        if (batch_uses(batch, PLANE_CAUGHT)) {
            double lack = slot_brightness(batch, PLANE_UNSHADOWED, slot) - slot_brightness(batch, PLANE_SHADOWED, slot);
            lack_sum += lack;
            total->shadow_squares.of_samples += lack * lack;
        }
    }
    total->brightness_squares.of_runs += brightness_sum * brightness_sum / count;
    total->shadow_squares.of_runs += lack_sum * lack_sum / count;
    total->run_count++;
}

void total_add(struct pixel_total *total, const struct batch *batch, uint32_t first_slot, uint32_t count,
               bool first_pass)
{
    /* In double, so that the mean of equal samples is that value, and truncating it to a byte loses no level. */
    double sums[3] = {0};
    for (uint32_t slot = first_slot; slot < first_slot + count; slot++) {
        sums[0] += batch->planes[PLANE_COLOR][slot];
        sums[1] += batch->planes[PLANE_COLOR + 1][slot];
        sums[2] += batch->planes[PLANE_COLOR + 2][slot];
    }
    for (int part = 0; part < 3; part++) {
        total->planes[PLANE_COLOR + part] = (first_pass ? 0 : total->planes[PLANE_COLOR + part]) + sums[part];
    }
    FOR_EACH_PLANE(plane, batch->used_planes & ~(plane_bits(PLANE_COLOR, 3) | plane_bits(PLANE_ID, 1)))
    {
        double sum = first_pass ? 0 : total->planes[plane];
        for (uint32_t slot = first_slot; slot < first_slot + count; slot++) {
            sum += batch->planes[plane][slot];
        }
        total->planes[plane] = sum;
    }
    if (first_pass) {
        total->brightness_squares = total->shadow_squares = (struct squares){0};
        total->run_count = 0;
    }
    if (first_pass && batch_uses(batch, PLANE_ID)) {
        total->planes[PLANE_ID] = batch->planes[PLANE_ID][first_slot];
    }
    for (uint32_t done = 0; batch->rig.camera->sampling.noise_target > 0 && done < count; done += RUN_SAMPLES) {
        add_run(total, batch, first_slot + done, RT_MIN(count - done, RUN_SAMPLES));
    }
}

static bool error_is_within(double sum, struct squares squares, uint32_t count, uint32_t run_count, double allowed)
{
    double of_mean = sum * sum / count;
    double guess = SAMPLE_VARIANCE_SHARE * (squares.of_samples - of_mean) / (count - 1);
    double variance = (squares.of_runs - of_mean + GUESSED_RUNS * guess) / (run_count - 1 + GUESSED_RUNS);
    allowed *= RT_MIN(count / TRUSTED_SAMPLES, 1);
    return variance <= allowed * allowed * count;
}

bool total_is_settled(const struct pixel_total *total, const struct batch *batch, uint32_t sample_count)
{
    float target = batch->rig.camera->sampling.noise_target;
    double brightness = brightness_of(total, PLANE_COLOR), mean = brightness / sample_count;
    /* A display's curve is about a root, so the same relative error shows less in a dark pixel. */
    double usual = 3.0 * batch->group.rules->guide->usual_level;
    double scale = mean > 0 && mean < usual ? sqrt(mean * usual) : mean;
    if (!error_is_within(brightness, total->brightness_squares, sample_count, total->run_count, target * scale)) {
        return false;
    }
    if (!batch_uses(batch, PLANE_CAUGHT)) {
        return true;
    }
    double unshadowed = brightness_of(total, PLANE_UNSHADOWED);
    return error_is_within(unshadowed - brightness_of(total, PLANE_SHADOWED), total->shadow_squares, sample_count,
                           total->run_count, target * (unshadowed / sample_count));
}

static inline void write_means(const struct pixel_total *total, enum plane plane, double count,
                               const struct tile_planes *tile, enum rt_channel channel, size_t place)
{
    for (uint32_t part = 0; tile->first[channel] && part < rt_channel_plane_count(channel); part++) {
        tile->first[channel][part * tile->plane_size + place] =
            count > 0 ? (float)(total->planes[plane + part] / count) : 0;
    }
}

/* Puts the darkened background in the catcher's place, and its shadow in place of its cover. Returns the shadow. */
static double cast_shadow(struct pixel_total *total, const struct batch *batch)
{
    double unshadowed = brightness_of(total, PLANE_UNSHADOWED);
    double lit = unshadowed > 0 ? fmin(fmax(brightness_of(total, PLANE_SHADOWED) / unshadowed, 0), 1) : 1;
    for (int part = 0; part < 3; part++) {
        double behind = total->planes[PLANE_BEHIND + part] * lit;
        total->planes[PLANE_COLOR + part] += behind;
        if (batch_uses(batch, PLANE_LIGHT)) {
            total->planes[PLANE_LIGHT + 3 * LIGHT_EMISSION + part] += behind;
        }
    }
    if (batch_uses(batch, PLANE_COVER)) {
        total->planes[PLANE_COVER] = fmax(total->planes[PLANE_COVER] - total->planes[PLANE_CAUGHT] * lit, 0);
    }
    return 1 - lit;
}

/* A path's weight may pass 1, and a denoiser takes no such guide. */
static void bound_guides(struct pixel_total *total, double sample_count)
{
    for (int plane = PLANE_GUIDE_ALBEDO; plane < PLANE_GUIDE_NORMAL + 3; plane++) {
        total->planes[plane] =
            fmin(fmax(total->planes[plane], plane < PLANE_GUIDE_NORMAL ? 0 : -sample_count), sample_count);
    }
}

void total_write(struct pixel_total *total, const struct batch *batch, uint32_t sample_count,
                 const struct tile_planes *tile, size_t place)
{
    bool catches = batch_uses(batch, PLANE_CAUGHT), has_passes = batch_uses(batch, PLANE_COVER);
    double hit_count = has_passes ? total->planes[PLANE_COVER] : 0, shadow = catches ? cast_shadow(total, batch) : 0;
    write_means(total, PLANE_COLOR, sample_count, tile, RT_CHANNEL_COLOR, place);
    if (!has_passes) {
        return;
    }
    write_means(total, PLANE_COVER, sample_count, tile, RT_CHANNEL_ALPHA, place);
    write_means(total, PLANE_DEPTH, hit_count, tile, RT_CHANNEL_DEPTH, place);
    write_means(total, PLANE_NORMAL, sample_count, tile, RT_CHANNEL_NORMAL, place);
    write_means(total, PLANE_ALBEDO, sample_count, tile, RT_CHANNEL_ALBEDO, place);
    write_means(total, PLANE_ID, 1, tile, RT_CHANNEL_ID, place);
    if (batch_uses(batch, PLANE_GUIDE_ALBEDO)) {
        bound_guides(total, sample_count);
        write_means(total, PLANE_GUIDE_ALBEDO, sample_count, tile, RT_CHANNEL_GUIDE_ALBEDO, place);
        write_means(total, PLANE_GUIDE_NORMAL, sample_count, tile, RT_CHANNEL_GUIDE_NORMAL, place);
    }
    for (int pass = 0; pass < LIGHT_PASS_COUNT; pass++) {
        write_means(total, PLANE_LIGHT + 3 * pass, sample_count, tile, RT_CHANNEL_DIFFUSE + pass, place);
    }
    float *catcher = tile->first[RT_CHANNEL_CATCHER];
    if (catcher) {
        catcher[place] = catches ? (float)(total->planes[PLANE_CAUGHT] / sample_count) : 0;
        catcher[tile->plane_size + place] = (float)shadow;
    }
}
