#include "master/uploads/order.h"

#include "common/base/memory.h"
#include "master/uploads/request_json.h"
#include "proto/messages/upload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCENES_MAX = 10000, WARNINGS_MAX = 10000, TEXT_BYTES_MAX = 1024, ID_BYTES_MIN = 8, ID_BYTES_MAX = 64 };
enum option_type { SWITCH, INTEGER, NUMBER, TEXT, PATH };
enum option_use {
    FOR_THE_JOB, /* the master applies it */
    FOR_ANY_SCENE,
    FOR_FILES, /* it acts while a scene is read, so a stored job is past it */
};

/* A name is rtctl's flag, with '_' for '-'. rtctl checks the values. A test holds openapi.yaml to this list. */
static const struct option {
    const char *name;
    enum option_type type;
    enum option_use use;
} options[] = {
    {"name", TEXT, FOR_THE_JOB},
    {"priority", INTEGER, FOR_THE_JOB},
    {"replace", INTEGER, FOR_THE_JOB},
    {"resolution", TEXT, FOR_ANY_SCENE},
    {"samples", INTEGER, FOR_ANY_SCENE},
    {"draft", SWITCH, FOR_ANY_SCENE},
    {"denoise", SWITCH, FOR_ANY_SCENE},
    {"noise", NUMBER, FOR_ANY_SCENE},
    {"seed", INTEGER, FOR_ANY_SCENE},
    {"frames", TEXT, FOR_ANY_SCENE},
    {"region", TEXT, FOR_ANY_SCENE},
    {"fov", NUMBER, FOR_ANY_SCENE},
    {"format", TEXT, FOR_ANY_SCENE},
    {"aov", TEXT, FOR_ANY_SCENE},
    {"multilayer", SWITCH, FOR_ANY_SCENE},
    {"bit_depth", INTEGER, FOR_ANY_SCENE},
    {"tonemap", TEXT, FOR_ANY_SCENE},
    {"exposure", NUMBER, FOR_ANY_SCENE},
    {"transparent", SWITCH, FOR_FILES},
    {"lut", PATH, FOR_FILES},
    {"lut_input", TEXT, FOR_FILES},
    {"environment", PATH, FOR_FILES},
    {"environment_rotation", NUMBER, FOR_FILES},
    {"environment_strength", NUMBER, FOR_FILES},
    {"environment_hidden", SWITCH, FOR_FILES},
    {"no_floor", SWITCH, FOR_FILES},
    {"shadow_catcher", SWITCH, FOR_FILES},
    {"camera", TEXT, FOR_FILES},
    {"animate", SWITCH, FOR_FILES},
    {"clip", TEXT, FOR_FILES},
    {"time", NUMBER, FOR_FILES},
    {"fps", NUMBER, FOR_FILES},
    {"loop", SWITCH, FOR_FILES},
    {"shutter", NUMBER, FOR_FILES},
    {"orbit", INTEGER, FOR_FILES},
    {"look_from", TEXT, FOR_FILES},
    {"look_at", TEXT, FOR_FILES},
    {"up", TEXT, FOR_FILES},
    {"integrator", TEXT, FOR_FILES},
    {"name_by_file", SWITCH, FOR_FILES},
    {"variant", TEXT, FOR_FILES},
    {"allow_missing", SWITCH, FOR_FILES},
    {"strict", SWITCH, FOR_FILES},
};

static bool is_plain_text(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value), *at = text;
    while (at && (unsigned char)*at >= ' ') {
        at++;
    }
    return at && !*at && at > text && at - text <= TEXT_BYTES_MAX;
}

static bool check_type(const struct option *option, const cJSON *value, struct rt_error *err)
{
    switch (option->type) {
    case SWITCH:
        return cJSON_IsBool(value) || rt_fail(err, RT_INVALID, "must be true or false");
    case INTEGER:
        return request_is_integer(value, -0x1p53, 0x1p53) || rt_fail(err, RT_INVALID, "must be a whole number");
    case NUMBER:
        return isfinite(cJSON_GetNumberValue(value)) || rt_fail(err, RT_INVALID, "must be a number");
    case TEXT:
    case PATH:
        break;
    }
    return (is_plain_text(value) ||
            rt_fail(err, RT_INVALID, "must be one line of text, of 1 to %d bytes", TEXT_BYTES_MAX)) &&
           (option->type == TEXT || upload_check_path(value->valuestring, err));
}

static void add_flag(struct order *order, const struct option *option, const cJSON *value)
{
    char *flag = option->type == SWITCH  ? rt_format("--%s", option->name)
                 : cJSON_IsNumber(value) ? rt_format("--%s=%.17g", option->name, value->valuedouble)
                                         : rt_format("--%s=%s", option->name, value->valuestring);
    for (char *at = flag; *at && *at != '='; at++) {
        *at = (char)(*at == '_' ? '-' : *at);
    }
    rt_list_append(&order->arguments, flag);
}

static bool apply(struct order *order, const struct option *option, const cJSON *value, struct rt_error *err)
{
    if (!check_type(option, value, err)) {
        return false;
    }
    if (option->use == FOR_THE_JOB || cJSON_IsFalse(value)) {
        return true;
    }
    add_flag(order, option, value);
    return order->kind != ORDER_AGAIN || option->use == FOR_ANY_SCENE ||
           rt_fail(err, RT_INVALID, "needs the scene's files, and from_job has only what was made of them");
}

static bool read_job_options(struct message_submit *submit, const cJSON *given, struct rt_error *err)
{
    const cJSON *name = request_field(given, "name"), *priority = request_field(given, "priority");
    const cJSON *replaced = request_field(given, "replace");
    submit->priority = priority ? (int64_t)priority->valuedouble : 0;
    submit->replace_job_id = replaced ? (uint64_t)(int64_t)replaced->valuedouble : 0;
    return snprintf(submit->name, sizeof submit->name, "%s", name ? name->valuestring : "") < RT_NAME_BYTES ||
           rt_fail(err, RT_INVALID, "the option 'name' is over the limit of %d bytes", RT_NAME_BYTES - 1);
}

static bool read_options(struct order *order, const cJSON *given, struct rt_error *err)
{
    const char *names[RT_COUNT_OF(options) + 1] = {0};
    for (size_t index = 0; index < RT_COUNT_OF(options); index++) {
        names[index] = options[index].name;
    }
    if (given && !cJSON_IsObject(given)) {
        return rt_fail(err, RT_INVALID, "'options' must be an object");
    }
    if (!request_check_keys(given, names, err)) {
        return rt_wrap(err, "options");
    }
    cJSON *kept = cJSON_AddObjectToObject(order->description, "options");
    for (const struct option *option = options; option < options + RT_COUNT_OF(options); option++) {
        const cJSON *value = request_field(given, option->name);
        if (value && !apply(order, option, value, err)) {
            return rt_wrap(err, "the option '%s'", option->name);
        }
        if (value) {
            cJSON_AddItemToObject(kept, option->name, cJSON_Duplicate(value, false));
        }
    }
    return read_job_options(&order->submit, given, err);
}

static bool read_texts(const cJSON *request, const char *key, size_t count_max, struct rt_list *out,
                       struct rt_error *err)
{
    const cJSON *array = request_field(request, key), *item;
    bool ok = !array || (cJSON_IsArray(array) && (size_t)cJSON_GetArraySize(array) <= count_max);
    cJSON_ArrayForEach(item, array) {
        ok = ok && cJSON_IsString(item);
        if (ok) {
            rt_list_append(out, rt_strdup(item->valuestring));
        }
    }
    return ok || rt_fail(err, RT_INVALID, "'%s' must be a list of at most %zu texts", key, count_max);
}

static bool read_scenes(struct order *order, const cJSON *request, struct rt_error *err)
{
    struct rt_list *arguments = &order->arguments;
    rt_list_append(arguments, rt_strdup("--"));
    size_t first = arguments->count;
    bool ok = read_texts(request, "scenes", SCENES_MAX, arguments, err);
    for (size_t index = first; ok && index < arguments->count; index++) {
        const char *path = arguments->items[index];
        ok = upload_check_path(path, err) &&
             (!upload_is_blend(path) || rt_fail(err, RT_INVALID, "%.200s: " UPLOAD_BLEND_ADVICE, path));
    }
    if (arguments->count == first) {
        rt_list_append(arguments, rt_strdup("."));
        return ok;
    }
    cJSON_AddItemToObject(order->description, "scenes", cJSON_Duplicate(request_field(request, "scenes"), true));
    return ok && (order->kind != ORDER_AGAIN || rt_fail(err, RT_INVALID, "'scenes' goes with 'upload'"));
}

static bool read_origin(struct order *order, const cJSON *request, struct rt_error *err)
{
    const cJSON *upload = request_field(request, "upload"), *job = request_field(request, "from_job");
    if (!upload && order->kind == ORDER_SUBMIT && request_is_integer(job, 1, 0x1p53)) {
        order->kind = ORDER_AGAIN;
        order->job_id = (uint64_t)job->valuedouble;
        return true;
    }
    const char *id = cJSON_GetStringValue(upload);
    return (!job && id && hash_from_text(&order->upload_id, id)) ||
           rt_fail(err, RT_INVALID, "give an upload's id as 'upload'%s",
                   order->kind == ORDER_CHECK ? "" : ", or else a job's as 'from_job'");
}

static bool check_request_id(const struct order *order, const cJSON *request, struct rt_error *err)
{
    const cJSON *id = request_field(request, "request_id");
    size_t length = is_plain_text(id) ? strlen(id->valuestring) : 0;
    return order->kind == ORDER_CHECK || (length >= ID_BYTES_MIN && length <= ID_BYTES_MAX) ||
           rt_fail(err, RT_INVALID, "'request_id' must be random text of %d to %d bytes, the same for each try",
                   ID_BYTES_MIN, ID_BYTES_MAX);
}

/* From what was understood, so that neither spacing nor the order of keys counts. */
static void make_token(struct order *order, const cJSON *request)
{
    const char *id = cJSON_GetStringValue(request_field(request, "request_id"));
    char *description = cJSON_PrintUnformatted(order->description);
    if (!description) {
        rt_out_of_memory(0);
    }
    struct rt_buffer text = {0};
    rt_buffer_printf(&text, "%d %s %.0f %s\n%s", order->kind, hash_to_text(&order->upload_id).text,
                     (double)order->job_id, description, id ? id : "");
    for (size_t index = 0; index < order->warnings.count; index++) {
        rt_buffer_printf(&text, "%c%s", 0, (const char *)order->warnings.items[index]);
    }
    struct hash token = hash_of(text.data, text.size);
    snprintf(order->submit.token, sizeof order->submit.token, "%s", hash_to_text(&token).text);
    rt_buffer_release(&text);
    free(description);
}

bool order_parse(struct order *out, const struct rt_buffer *body, bool only_checks, struct rt_error *err)
{
    static const char *const keys[] = {"request_id", "upload", "from_job", "scenes", "warnings", "options", NULL};
    *out = (struct order){.kind = only_checks ? ORDER_CHECK : ORDER_SUBMIT, .description = cJSON_CreateObject()};
    cJSON *request = request_parse(body, (size_t)2 * (SCENES_MAX + WARNINGS_MAX), err);
    bool ok = request && request_check_keys(request, keys, err) && read_origin(out, request, err) &&
              check_request_id(out, request, err) && read_options(out, request_field(request, "options"), err) &&
              read_scenes(out, request, err) && read_texts(request, "warnings", WARNINGS_MAX, &out->warnings, err);
    if (ok) {
        make_token(out, request);
    }
    cJSON_Delete(request);
    return ok;
}

void order_release(struct order *order)
{
    rt_list_free_items(&order->arguments);
    rt_list_free_items(&order->warnings);
    cJSON_Delete(order->description);
    *order = (struct order){0};
}
