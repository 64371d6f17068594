#include "worker/render/kernel/light/choose.h"

#include "worker/render/lanes/quad.h"

/* Of its weight, for a light that seems to face away or to lie under the horizon. */
#define HIDDEN_SHARE 0x1p-10F
/* Covers the rounding of a stance. */
#define HORIZON_SLACK 0.004F

struct outlook {
    struct vvec3 position, normal;
    vmask is_open;
    bool gleams; /* in some lane */
    struct vvec3 view;
    vfloat alpha2, matte_share, gleam_scale;
};

/* A branch in each lane. */
struct sketch {
    struct quad_lanes place, light, aim;
};

/* The children of a branch in each lane. */
struct fan {
    vfloat weights[LIGHT_FAN], total;
    vint links[LIGHT_FAN];
    int count;
};

LANE_INLINE struct outlook outlook_of(struct lit_point point)
{
    struct vvec3 normal = stance_normal(*point.stance);
    struct gleam gleam = gleam_unpacked(point.gleam ? *point.gleam : visplat(0));
    return (struct outlook){.position = *point.position,
                            .normal = normal,
                            .is_open = vieq(*point.stance, visplat(STANCE_OPEN)),
                            .gleams = vany(vabove_zero(gleam.share)),
                            .view = gleam.view,
                            .alpha2 = gleam.alpha * gleam.alpha,
                            .matte_share = 1.0F - gleam.share,
                            .gleam_scale = 0.25F * gleam.share / vmax(v3_dot(normal, gleam.view), vsplat(0.1F))};
}

/* Pi times GGX's distribution, widened by the square of the angle that a light's spread makes. */
LANE_INLINE vfloat highlight_of(const struct outlook *from, struct vvec3 light, vfloat spread2)
{
    struct vvec3 sum = v3_add(from->view, light);
    vfloat square = v3_dot(sum, sum), height = v3_dot(sum, from->normal), height2 = height * height;
    vfloat alpha2 = from->alpha2 + spread2, ratio = square / (vpositive(square - height2) + alpha2 * height2);
    return vclamp(alpha2 * ratio * ratio, 0, 1e6F);
}

LANE_INLINE vfloat weight_of(const struct sketch *sketch, const struct outlook *from, bool is_aimed)
{
    struct vvec3 way = v3_sub((struct vvec3){sketch->place.x, sketch->place.y, sketch->place.z}, from->position);
    vfloat inverse = 1.0F / vsqrt(v3_dot(way, way) + sketch->light.y);
    vfloat cosine = v3_dot(way, from->normal) * inverse, sine = vmin(sketch->place.w * inverse, vsplat(1));
    /* A ball on the horizon gives light as the square of its risen part. */
    vfloat band = sine + HORIZON_SLACK, risen = vpositive(cosine + band);
    vfloat share = vselect(vlt(cosine, band), risen * risen / (4.0F * band), cosine);
    if (from->gleams) {
        vfloat highlight = highlight_of(from, v3_scale(way, inverse), sketch->light.y * inverse * inverse);
        share = share * from->matte_share + from->gleam_scale * highlight * vmin(16.0F * share, vsplat(1));
    }
    share = vselect(from->is_open, vsplat(1), share);
    if (is_aimed) {
        vfloat along = v3_dot(way, (struct vvec3){sketch->aim.x, sketch->aim.y, sketch->aim.z}) * inverse;
        vfloat ramp = (sine - along - sketch->aim.w) * sketch->light.z;
        share *= vclamp(ramp, 0, 1);
    }
    return vclamp(sketch->light.x * inverse * inverse * (share + HIDDEN_SHARE), 1e-30F, 1e30F);
}

LANE_INLINE struct quad_lanes row_of_one(const struct light_branch *branch, int row)
{
    vquad quad = quad_load((const char *)branch + row * sizeof quad);
    return (struct quad_lanes){vsplat(quad[0]), vsplat(quad[1]), vsplat(quad[2]), vsplat(quad[3])};
}

LANE_INLINE struct quad_lanes row_of_each(const struct light_branch *const *firsts, int child, int row)
{
    vquad quads[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) {
        quads[lane] = quad_load((const char *)(firsts[lane] + child) + row * sizeof(vquad));
    }
    return quads_transpose(quads);
}

LANE_INLINE struct sketch sketch_of_one(const struct light_branch *branch)
{
    return (struct sketch){row_of_one(branch, 0), row_of_one(branch, 1), row_of_one(branch, 2)};
}

static void open_one(const struct light_tree *tree, int32_t link, const struct outlook *from, struct fan *fan)
{
    const struct light_branch *first = &tree->branches[link >> LIGHT_FAN_BITS];
    fan->count = (link & (LIGHT_FAN - 1)) + 1;
    fan->total = vsplat(0);
    for (int child = 0; child < fan->count; child++) {
        struct sketch sketch = sketch_of_one(&first[child]);
        fan->total += fan->weights[child] = weight_of(&sketch, from, tree->is_aimed);
        fan->links[child] = visplat(first[child].link);
    }
}

/* For one lane or more. Children that a lane lacks weigh 0. */
static void open_each(const struct light_tree *tree, const vint *lane_links, vmask lanes, const struct outlook *from,
                      struct fan *fan)
{
    int32_t some = (*lane_links)[__builtin_ctz(vbits(lanes))];
    vint links = viselect(lanes, *lane_links, visplat(some)), last = links & (LIGHT_FAN - 1);
    if (vbits(vieq(links, visplat(some))) == ALL_LANES) {
        open_one(tree, some, from, fan);
        return;
    }
    const struct light_branch *firsts[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        firsts[lane] = &tree->branches[links[lane] >> LIGHT_FAN_BITS];
    }
    fan->count = (int)vmost(vfloat_of(last)) + 1;
    fan->total = vsplat(0);
    for (int child = 0; child < fan->count; child++) {
        struct sketch sketch = {.place = row_of_each(firsts, child, 0), .light = row_of_each(firsts, child, 1)};
        if (tree->is_aimed) {
            sketch.aim = row_of_each(firsts, child, 2);
        }
        vfloat weight = vonly(vnot(vilt(last, visplat(child))), weight_of(&sketch, from, tree->is_aimed));
        fan->total += fan->weights[child] = weight;
        fan->links[child] = (vint)sketch.light.w;
    }
}

void light_tree_choose(const struct light_tree *tree, struct lit_point point, const vuint *bits, vmask lanes,
                       struct choice *source)
{
    struct outlook from = outlook_of(point);
    vint links = visplat(tree->branches[tree->lone_count].link);
    vfloat chance = vsplat(1), u = fraction_of(*bits) + 0x1p-25F;
    for (vmask going = lanes; vany(going); going &= vilt(visplat(-1), links)) {
        struct fan fan;
        open_each(tree, &links, going, &from, &fan);
        vfloat target = u * fan.total, passed = vsplat(0), start = passed, weight = fan.weights[0];
        vint link = fan.links[0];
        for (int child = 1; child < fan.count; child++) {
            passed += fan.weights[child - 1];
            vmask reaches = vlt(passed, target) & vabove_zero(fan.weights[child]);
            start = vselect(reaches, passed, start);
            weight = vselect(reaches, fan.weights[child], weight);
            link = viselect(reaches, fan.links[child], link);
        }
        links = viselect(going, link, links);
        chance = vselect(going, chance * (weight / fan.total), chance);
        u = vselect(going, vclamp((target - start) / weight, 0, 1 - 0x1p-24F), u);
    }
    *source = (struct choice){viselect(lanes, ~links, visplat(0)), vmax(chance, vsplat(1e-30F)), u};
}

vfloat light_tree_chance(const struct light_tree *tree, struct lit_point point, const vint *branches, vmask lanes)
{
    enum { BRANCH_WORDS = sizeof(struct light_branch) / sizeof(int32_t) };
    vfloat chance = vsplat(1);
    if (!light_tree_has_root(tree)) {
        return chance;
    }
    struct outlook from = outlook_of(point);
    for (vint at = viselect(lanes, *branches, visplat(0));;) {
        vint parents = vigather(tree->parents, at);
        lanes &= vilt(visplat(-1), parents);
        if (!vany(lanes)) {
            return chance;
        }
        parents = viselect(lanes, parents, visplat(0));
        vint links = vigather(&tree->branches->link, parents * BRANCH_WORDS), place = at - (links >> LIGHT_FAN_BITS);
        struct fan fan;
        open_each(tree, &links, lanes, &from, &fan);
        vfloat weight = vsplat(0);
        for (int child = 0; child < fan.count; child++) {
            weight = vselect(vieq(place, visplat(child)), fan.weights[child], weight);
        }
        chance = vselect(lanes, chance * (weight / fan.total), chance);
        at = parents;
    }
}

vfloat light_tree_estimate(const struct light_tree *tree, uint32_t branch, struct lit_point point)
{
    struct outlook from = outlook_of(point);
    const struct light_branch *whole = &tree->branches[branch];
    struct sketch sketch = sketch_of_one(whole);
    struct vvec3 way = v3_sub(v3_splat(whole->center), from.position);
    vfloat estimate = weight_of(&sketch, &from, tree->is_aimed);
    /* From nearby, one member may outshine what the sketch of them all says. */
    vmask is_near = vlt(v3_dot(way, way), vsplat(2 * whole->radius * whole->radius));
    if (whole->link < 0 || !vany(is_near)) {
        return estimate;
    }
    struct fan fan;
    open_one(tree, whole->link, &from, &fan);
    return vselect(is_near, fan.total, estimate);
}
