/* The getters, and the failures that name a value's place. */
#include "common/import/gltf/document.h"

#include "common/base/memory.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Searching once, on failure, spares every reader from carrying its place along. */
static bool find_place(const cJSON *owner, const cJSON *sought, struct rt_buffer *path)
{
    size_t length = path->size, index = 0;
    for (const cJSON *child = owner->child; child; child = child->next, index++) {
        if (child != sought && !child->child) {
            continue;
        }
        if (child->string) {
            rt_buffer_printf(path, "%s%.60s", length ? "." : "", child->string);
        } else {
            rt_buffer_printf(path, "[%zu]", index);
        }
        if (child == sought || find_place(child, sought, path)) {
            return true;
        }
        rt_buffer_truncate(path, length);
    }
    return false;
}

bool gltf_blame(struct gltf *gltf, const cJSON *place)
{
    struct rt_buffer path = {0};
    if (!gltf->has_failed && place && find_place(gltf->root, place, &path)) {
        rt_wrap(gltf->err, "%.200s", (const char *)path.data);
    }
    rt_buffer_release(&path);
    gltf->has_failed = true;
    return false;
}

bool gltf_fail(struct gltf *gltf, const cJSON *place, const char *format, ...)
{
    if (gltf->has_failed) {
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    gltf->err->code = RT_INVALID;
    vsnprintf(gltf->err->message, sizeof gltf->err->message, format, arguments);
    va_end(arguments);
    return gltf_blame(gltf, place);
}

bool gltf_spend(struct gltf *gltf, const cJSON *place, uint64_t bytes)
{
    if (!gltf->has_failed && bytes > gltf->allowed_bytes) {
        rt_fail(gltf->err, RT_LIMIT, "unpacked, the model is over the limit of %d MiB plus %d times its own size",
                GLTF_FREE_BYTES >> 20, GLTF_GROWTH_MAX);
        return gltf_blame(gltf, place);
    }
    gltf->allowed_bytes -= RT_MIN(bytes, gltf->allowed_bytes);
    return !gltf->has_failed;
}

bool gltf_spend_rows(struct gltf *gltf, const cJSON *place, const struct rt_scene *scene, enum rt_table table,
                     uint64_t count)
{
    return !gltf->has_failed && (rt_table_check_room(scene, table, count, gltf->err) || gltf_blame(gltf, place)) &&
           gltf_spend(gltf, place, count * RT_TABLES[table].record->bytes);
}

const cJSON *gltf_get(const cJSON *owner, const char *key)
{
    const cJSON *item = cJSON_IsObject(owner) ? cJSON_GetObjectItemCaseSensitive(owner, key) : NULL;
    return cJSON_IsNull(item) ? NULL : item;
}

const cJSON *gltf_need(struct gltf *gltf, const cJSON *owner, const char *key)
{
    const cJSON *item = gltf_get(owner, key);
    if (!item) {
        gltf_fail(gltf, owner, "has no %s", key);
    }
    return item;
}

static const cJSON *expect(struct gltf *gltf, const cJSON *item, cJSON_bool (*is_right)(const cJSON *),
                           const char *what)
{
    return !item || is_right(item) || gltf_fail(gltf, item, "expected %s", what) ? item : NULL;
}

const cJSON *gltf_object(struct gltf *gltf, const cJSON *owner, const char *key)
{
    return expect(gltf, gltf_get(owner, key), cJSON_IsObject, "an object");
}

const cJSON *gltf_array(struct gltf *gltf, const cJSON *owner, const char *key)
{
    return expect(gltf, gltf_get(owner, key), cJSON_IsArray, "a list");
}

const cJSON *gltf_extension(struct gltf *gltf, const cJSON *owner, const char *name)
{
    return gltf_object(gltf, gltf_get(owner, "extensions"), name);
}

bool gltf_flag(struct gltf *gltf, const cJSON *owner, const char *key, bool fallback)
{
    const cJSON *item = expect(gltf, gltf_get(owner, key), cJSON_IsBool, "true or false");
    return item ? cJSON_IsTrue(item) : fallback;
}

const char *gltf_text(struct gltf *gltf, const cJSON *owner, const char *key)
{
    const cJSON *item = expect(gltf, gltf_get(owner, key), cJSON_IsString, "a text in quotes");
    return item ? item->valuestring : "";
}

uint32_t gltf_choice(struct gltf *gltf, const cJSON *owner, const char *key, const char *const *choices)
{
    const char *text = gltf_text(gltf, owner, key);
    for (uint32_t index = 0; choices[index]; index++) {
        if (!gltf_get(owner, key) || strcmp(text, choices[index]) == 0) {
            return index;
        }
    }
    struct rt_buffer list = {0};
    for (size_t index = 0; choices[index]; index++) {
        rt_buffer_printf(&list, "%s%s", !index ? "" : choices[index + 1] ? ", " : " or ", choices[index]);
    }
    gltf_fail(gltf, gltf_get(owner, key), "expected %s, not \"%.60s\"", (const char *)list.data, text);
    rt_buffer_release(&list);
    return 0;
}

double gltf_number(struct gltf *gltf, const cJSON *owner, const char *key, double fallback)
{
    const cJSON *item = expect(gltf, gltf_get(owner, key), cJSON_IsNumber, "a number with no quotes");
    return item ? fmin(fmax(item->valuedouble, -FLT_MAX), FLT_MAX) : fallback;
}

void gltf_numbers(struct gltf *gltf, const cJSON *owner, const char *key, double *values, size_t count)
{
    const cJSON *list = gltf_get(owner, key), *item = cJSON_IsArray(list) ? list->child : NULL;
    size_t index = 0;
    for (; item && index < count && cJSON_IsNumber(item) && fabs(item->valuedouble) <= FLT_MAX; item = item->next) {
        values[index++] = item->valuedouble;
    }
    if (list && (item || index < count)) {
        gltf_fail(gltf, list, "expected %zu finite numbers", count);
    }
}

struct rt_vec3 gltf_color(struct gltf *gltf, const cJSON *owner, const char *key, double fallback)
{
    double parts[] = {fallback, fallback, fallback};
    gltf_numbers(gltf, owner, key, parts, RT_COUNT_OF(parts));
    return rt_vec3((float)fmax(parts[0], 0), (float)fmax(parts[1], 0), (float)fmax(parts[2], 0));
}

static cJSON_bool is_whole(const cJSON *item)
{
    double value = item->valuedouble;
    return cJSON_IsNumber(item) && value >= 0 && value < RT_NONE && value == floor(value);
}

uint32_t gltf_whole(struct gltf *gltf, const cJSON *item)
{
    return expect(gltf, item, is_whole, "a whole number from 0 to 4294967294, with no quotes")
               ? (uint32_t)item->valuedouble
               : 0;
}

uint32_t gltf_index(struct gltf *gltf, const cJSON *item, const struct gltf_list *list)
{
    uint32_t index = gltf_whole(gltf, item);
    if (item && index >= list->count) {
        gltf_fail(gltf, item, "there is no %s %u", list->item_name, index);
    }
    return item && !gltf->has_failed ? index : RT_NONE;
}

const cJSON *gltf_follow(struct gltf *gltf, const cJSON *item, const struct gltf_list *list)
{
    uint32_t index = gltf_index(gltf, item, list);
    return index == RT_NONE ? NULL : list->items[index];
}

const char *gltf_name(const cJSON *owner)
{
    const char *name = cJSON_GetStringValue(gltf_get(owner, "name"));
    return name ? name : "";
}
