/* worker/sharing/send.h: one message to another worker. */
#pragma once

#include "proto/messages/messages.h"
#include "proto/net/connection.h"

static inline void send_to_peer(struct connection *connection, const struct message *message)
{
    struct rt_buffer bytes = {0};
    message_encode(message, &bytes);
    connection_send(connection, bytes.data, bytes.size);
    rt_buffer_release(&bytes);
}
