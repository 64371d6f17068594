#include "tests/unit/master/simulator/world.h"

#include "common/base/memory.h"

#include <math.h>

static bool is_before(const struct event *a, const struct event *b)
{
    return a->at_ms != b->at_ms ? a->at_ms < b->at_ms : a->serial < b->serial;
}

void schedule(struct world *world, double delay_ms, struct event event)
{
    event.at_ms = world->now_ms + delay_ms;
    event.serial = ++world->last_serial;
    world->events = rt_grow(world->events, &world->event_capacity, world->event_count + 1, sizeof event);
    size_t place = world->event_count++;
    for (; place > 0 && is_before(&event, &world->events[(place - 1) / 2]); place = (place - 1) / 2) {
        world->events[place] = world->events[(place - 1) / 2];
    }
    world->events[place] = event;
}

bool take_next_event(struct world *world, struct event *out)
{
    struct event *events = world->events;
    if (world->event_count == 0) {
        return false;
    }
    *out = events[0];
    struct event last = events[--world->event_count];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < world->event_count; place = child) {
        child += child + 1 < world->event_count && is_before(&events[child + 1], &events[child]);
        if (!is_before(&events[child], &last)) {
            break;
        }
        events[place] = events[child];
    }
    events[place] = last;
    world->now_ms = out->at_ms;
    return true;
}

double queue_for(const struct world *world, struct resource *resource, double duration_ms)
{
    resource->free_ms = fmax(resource->free_ms, world->now_ms) + duration_ms;
    resource->busy_ms += duration_ms;
    return resource->free_ms - world->now_ms;
}

double transfer_ms(const struct world *world, double bytes)
{
    double bytes_per_ms = world->scenario->master.bytes_per_ms;
    return bytes_per_ms > 0 ? bytes / bytes_per_ms : 0;
}

void check(struct world *world, bool holds, const char *violation)
{
    if (!holds && !world->result.violation) {
        world->result.violation = violation;
    }
}

uint64_t clock_ms(const struct world *world)
{
    return (uint64_t)world->now_ms + 1;
}
