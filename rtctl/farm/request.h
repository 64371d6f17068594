/* rtctl/farm/request.h: asking the master a question, whose answer is JSON. */
#pragma once

#include "rtctl/farm/client.h"

#include <cjson/cJSON.h>

/* One request and its reply, which the caller deletes. */
cJSON *client_request(struct client *client, struct message_request request, struct rt_error *err);
/* The same for a list that comes in pages: the reply itself, or else its member of this name. A limit of 0 is all. */
cJSON *client_request_list(struct client *client, struct message_request request, const char *member,
                           struct rt_error *err);
