#include "rtctl/farm/request.h"

#include "common/base/memory.h"
#include "rtctl/farm/json.h"

struct asking {
    struct message message;
    cJSON *reply;
};

static bool ask(struct client *client, void *context, struct rt_error *err)
{
    struct asking *asking = context;
    struct message answer;
    client_send(client, &asking->message);
    if (!client_receive(client, &answer, err)) {
        return false;
    }
    if (answer.kind != MESSAGE_REPLY) {
        return client_fail_unexpected(&answer, err);
    }
    asking->reply = json_parse(answer.json, err);
    return asking->reply != NULL;
}

cJSON *client_request(struct client *client, struct message_request request, struct rt_error *err)
{
    struct asking asking = {.message = {MESSAGE_REQUEST, .request = request}};
    client->job_id = request.job_id ? request.job_id : client->job_id;
    return client_converse(client, ask, &asking, err) ? asking.reply : NULL;
}

cJSON *client_request_list(struct client *client, struct message_request request, const char *member,
                           struct rt_error *err)
{
    cJSON *whole = NULL;
    uint32_t left_count = request.limit ? request.limit : UINT32_MAX;
    for (bool more = true; more;) {
        request.limit = RT_MIN(left_count, REQUEST_LIMIT_DEFAULT);
        cJSON *page = client_request(client, request, err);
        if (!page) {
            cJSON_Delete(whole);
            return NULL;
        }
        cJSON *items = member ? json_member(page, member) : page;
        uint32_t count = RT_MIN((uint32_t)cJSON_GetArraySize(items), request.limit);
        request.offset += count;
        left_count -= count;
        more = count == request.limit && left_count;
        if (!whole) {
            whole = page;
            continue;
        }
        for (cJSON *item; (item = cJSON_DetachItemFromArray(items, 0));) {
            cJSON_AddItemToArray(member ? json_member(whole, member) : whole, item);
        }
        cJSON_Delete(page);
    }
    return whole;
}
