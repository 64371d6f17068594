/* What a stranger can send to either end of a connection: the handshake, the framing and every message.
 *
 * The first byte picks the side, the key and how the stream is cut into reads, and whether a true handshake comes
 * first, so that the fuzzer also gets behind the greeting and inside TLS. */
#include "common/base/memory.h"
#include "proto/messages/messages.h"
#include "proto/net/channel.h"
#include "proto/net/connection.h"
#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <string.h>

enum { IS_DIALLER = 1, HAS_KEY = 2, SHAKES_HANDS = 4, IS_ONE_FRAME = 8, PIECE_SHIFT = 4 };
static const struct key KEY = {{1}};

/* What decodes must encode to something that decodes to the same. */
static void check_message(struct rt_bytes frame)
{
    static struct message first, second;
    struct rt_error err;
    if (!message_decode(&first, frame.data, frame.size, &err)) {
        return;
    }
    struct rt_buffer once = {0}, twice = {0};
    message_encode(&first, &once);
    bool decodes = message_decode(&second, once.data, once.size, &err);
    assert(decodes);
    message_encode(&second, &twice);
    assert(once.size == twice.size && memcmp(once.data, twice.data, once.size) == 0);
    rt_buffer_release(&once);
    rt_buffer_release(&twice);
}

static bool feed(struct channel *channel, const uint8_t *data, size_t size, size_t piece_size)
{
    struct rt_error err;
    for (size_t at = 0; at < size; at += piece_size) {
        if (!channel_receive(channel, data + at, RT_MIN(piece_size, size - at), &err)) {
            return false;
        }
        struct rt_bytes frame;
        while (framing_take(&channel->inbox, CONNECTION_FRAME_BYTES_MAX, &frame, &err) && frame.data) {
            assert(channel->is_open);
            check_message(frame);
        }
    }
    return true;
}

static bool pass_output(struct channel *from, struct channel *to, size_t piece_size)
{
    struct rt_buffer wire = {0};
    channel_take_output(from, &wire);
    bool ok = feed(to, wire.data, wire.size, piece_size);
    rt_buffer_release(&wire);
    return ok;
}

static void talk_after_handshake(struct channel *target, unsigned mode, const uint8_t *data, size_t size)
{
    size_t piece_size = (size_t)1 << (mode >> PIECE_SHIFT);
    struct channel peer;
    channel_init(&peer, mode & HAS_KEY ? &KEY : NULL);
    bool ok = mode & IS_DIALLER || channel_dial(&peer, &(struct rt_error){0});
    for (int flight = 0; flight < 2; flight++) {
        ok = ok && pass_output(&peer, target, piece_size) && pass_output(target, &peer, SIZE_MAX);
    }
    ok = ok && pass_output(&peer, target, piece_size);
    assert(ok && peer.is_open && target->is_open);
    if (mode & IS_ONE_FRAME) {
        channel_send(&peer, data, size);
    } else {
        rt_buffer_append(&peer.outbox, data, size);
    }
    pass_output(&peer, target, piece_size);
    channel_release(&peer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size) {
        return 0;
    }
    /* A TLS handshake costs as much as a hundred other runs, so only inputs of a few sizes may ask for one. */
    unsigned mode = size % 16 == 5 ? data[0] : data[0] & ~(unsigned)HAS_KEY;
    struct channel target;
    channel_init(&target, mode & HAS_KEY ? &KEY : NULL);
    if (mode & IS_DIALLER) {
        channel_dial(&target, &(struct rt_error){0});
    }
    if (mode & SHAKES_HANDS) {
        talk_after_handshake(&target, mode, data + 1, size - 1);
    } else {
        feed(&target, data + 1, size - 1, (size_t)1 << (mode >> PIECE_SHIFT));
        assert(!(mode & HAS_KEY) || (!target.is_open && !target.inbox.bytes.size));
    }
    channel_release(&target);
    return 0;
}
