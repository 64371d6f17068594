#include "proto/net/channel.h"

#include "common/base/memory.h"
#include "proto/crypto/crypto.h"

#include <assert.h>
#include <string.h>

enum { GREETING_BYTES = 8, GREETING_NAME_BYTES = 6 };
static const char GREETING_PLAIN[] = "RTFARM1\n", GREETING_KEY_NEEDED[] = "RTFARMK\n";

void channel_init(struct channel *channel, const struct key *key)
{
    *channel = (struct channel){.has_key = key != NULL, .key = key ? *key : (struct key){{0}}};
}

void channel_release(struct channel *channel)
{
    if (channel->tls) {
        crypto_library()->tls->end(channel->tls);
    }
    rt_buffer_release(&channel->greeting);
    rt_buffer_release(&channel->inbox.bytes);
    rt_buffer_release(&channel->outbox);
    *channel = (struct channel){0};
}

static void greet(struct channel *channel, const char *greeting)
{
    rt_buffer_append(&channel->outbox, greeting, GREETING_BYTES);
}

static bool start_tls(struct channel *channel, struct rt_error *err)
{
    _Static_assert((int)KEY_BYTES == TLS_SECRET_BYTES, "the key is the pre-shared secret");
    channel->tls = crypto_library()->tls->start(channel->key.secret, channel->is_dialler, err);
    return channel->tls != NULL;
}

bool channel_dial(struct channel *channel, struct rt_error *err)
{
    channel->is_dialler = true;
    if (channel->has_key) {
        return start_tls(channel, err);
    }
    greet(channel, GREETING_PLAIN);
    return true;
}

static bool judge_answer(const struct channel *channel, const char *answer, struct rt_error *err)
{
    if (strcmp(answer, GREETING_KEY_NEEDED) == 0) {
        return rt_fail(err, RT_REFUSED, "the master requires a key: pass --key-file FILE or set RTFARM_KEY_FILE");
    }
    if (strcmp(answer, GREETING_PLAIN) != 0) {
        return rt_fail(err, RT_PROTOCOL, "the master is of a release whose handshake this one does not know");
    }
    return !channel->has_key ||
           rt_fail(err, RT_REFUSED, "the master has no key, but this side has one: give both the same --key-file");
}

static bool answer_greeting(struct channel *channel, const char *greeting, struct rt_error *err)
{
    greet(channel, channel->has_key ? GREETING_KEY_NEEDED : GREETING_PLAIN);
    if (channel->has_key) {
        return rt_fail(err, RT_REFUSED, "it has no key, and this farm requires one");
    }
    return strcmp(greeting, GREETING_PLAIN) == 0 ||
           rt_fail(err, RT_PROTOCOL, "it is of a release whose handshake this one does not know");
}

static bool receive_greeting(struct channel *channel, const uint8_t *data, size_t size, struct rt_error *err)
{
    size_t used = RT_MIN(size, GREETING_BYTES - channel->greeting.size);
    rt_buffer_append(&channel->greeting, data, used);
    const char *greeting = (const char *)channel->greeting.data;
    if (memcmp(greeting, GREETING_PLAIN, RT_MIN(channel->greeting.size, GREETING_NAME_BYTES)) != 0) {
        return rt_fail(err, RT_PROTOCOL,
                       channel->is_dialler ? "what answers there is not an rtfarm master; is that the status port?"
                                           : "it does not speak the farm's protocol");
    }
    if (channel->greeting.size < GREETING_BYTES) {
        return true;
    }
    channel->is_open =
        channel->is_dialler ? judge_answer(channel, greeting, err) : answer_greeting(channel, greeting, err);
    if (channel->is_open) {
        rt_buffer_append(&channel->inbox.bytes, data + used, size - used);
    }
    return channel->is_open;
}

static bool accept_tls(struct channel *channel, struct rt_error *err)
{
    if (!channel->has_key) {
        greet(channel, GREETING_PLAIN);
        return rt_fail(err, RT_REFUSED, "it uses a key, and this side was started without --key-file");
    }
    channel->peer_uses_tls = true;
    return channel->tls || start_tls(channel, err);
}

bool channel_receive(struct channel *channel, const uint8_t *data, size_t size, struct rt_error *err)
{
    if (!size) {
        return true;
    }
    /* The first byte tells TLS from a plain greeting. */
    bool is_first = !channel->peer_uses_tls && !channel->greeting.size;
    if (is_first && (*data == TLS_HANDSHAKE_BYTE || *data == TLS_ALERT_BYTE) && !accept_tls(channel, err)) {
        return false;
    }
    if (channel->peer_uses_tls) {
        const struct tls_functions *tls = crypto_library()->tls;
        bool ok = tls->receive(channel->tls, data, size, rt_buffer_sink(&channel->inbox.bytes), err);
        channel->is_open = tls->is_established(channel->tls);
        return ok;
    }
    if (!channel->is_open) {
        return receive_greeting(channel, data, size, err);
    }
    rt_buffer_append(&channel->inbox.bytes, data, size);
    return true;
}

void channel_send(struct channel *channel, const void *frame, size_t size)
{
    assert(channel->is_open);
    framing_append(&channel->outbox, frame, size);
}

void channel_take_output(struct channel *channel, struct rt_buffer *wire)
{
    assert(!wire->size);
    if (channel->tls) {
        crypto_library()->tls->send(channel->tls, channel->outbox.data, channel->outbox.size, rt_buffer_sink(wire));
        rt_buffer_truncate(&channel->outbox, 0);
    } else {
        struct rt_buffer spare = *wire;
        *wire = channel->outbox;
        channel->outbox = spare;
    }
}
