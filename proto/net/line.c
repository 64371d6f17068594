/* A line's near end, which cuts what has been decrypted into frames. */
#include "proto/net/line_private.h"

#include "common/base/memory.h"

#include <assert.h>
#include <stdlib.h>

struct line *line_new(struct socket_thread *thread)
{
    struct line *line = rt_alloc(1, sizeof *line);
    line->thread = thread;
    line->near.frame_bytes_max = CONNECTION_FRAME_BYTES_MAX;
    return line;
}

void switchboard_count_busy(struct switchboard *switchboard, int change)
{
    switchboard->busy_count += (size_t)change;
    (switchboard->busy_count > 0 ? uv_ref : uv_unref)((uv_handle_t *)&switchboard->mailbox.signal);
}

static void tell_far_end(struct line *line, letter_handler *handler, size_t number)
{
    if (!line->near.far_end_closed) {
        mailbox_post(&line->thread->mailbox, (struct letter){handler, line, number, {0}});
    }
}

static void do_later(struct line *line, letter_handler *handler)
{
    mailbox_post(&line->thread->switchboard->mailbox, (struct letter){.on_arrival = handler, .subject = line});
}

static void on_retired(struct letter *letter)
{
    struct line *line = letter->subject;
    struct socket_thread *thread = line->thread;
    rt_buffer_release(&line->near.inbox.bytes);
    free(line->near.reason);
    mailbox_post(&thread->mailbox, (struct letter){.on_arrival = far_free, .subject = line});
    switchboard_count_busy(thread->switchboard, -1);
}

/* The first cause of closing is the one that is reported. */
static void record_reason(struct line *line, const struct rt_error *reason)
{
    if (reason && !line->near.closing && !line->near.reason) {
        line->near.reason = rt_alloc(1, sizeof *reason);
        *line->near.reason = *reason;
    }
}

static void deliver_frames(struct line *line)
{
    while (!line->near.closing && !line->near.paused) {
        struct rt_bytes frame;
        struct rt_error err;
        if (!framing_take(&line->near.inbox, line->near.frame_bytes_max, &frame, &err)) {
            /* It came first in the stream, whatever has ended that since. */
            free(line->near.reason);
            line->near.reason = NULL;
            record_reason(line, &err);
            line->near.closing = true;
            tell_far_end(line, far_abort, 0);
        }
        if (!frame.data) {
            return;
        }
        line->near.events->on_frame(line->near.context, frame.data, frame.size);
    }
}

/* The end of the stream waits out a pause, unless that may be waiting for a drain, which will never come. */
static bool is_over(const struct line *line)
{
    return line->near.far_end_closed && (!line->near.paused || line_is_congested(line));
}

static void go_on(struct line *line)
{
    if (line->near.closed) {
        return;
    }
    deliver_frames(line);
    if (is_over(line)) {
        line->near.closing = line->near.closed = true;
        if (line->near.events) {
            line->near.events->on_close(line->near.context, line->near.reason);
        }
        do_later(line, on_retired);
    } else if (!line->near.paused && line->near.uncredited_bytes >= LINE_CREDIT_BYTES) {
        tell_far_end(line, far_credit, line->near.uncredited_bytes);
        line->near.uncredited_bytes = 0;
    }
    if (line->near.inbox.bytes.size == 0) {
        rt_buffer_release(&line->near.inbox.bytes);
    }
}

static void on_turn(struct letter *letter)
{
    go_on(letter->subject);
}

void near_on_open(struct letter *letter)
{
    struct line *line = letter->subject;
    struct switchboard *switchboard = line->thread->switchboard;
    switchboard_count_busy(switchboard, 1);
    if (switchboard->stopped) {
        line_close(line);
    } else {
        switchboard->events->on_open(switchboard->context, line, (const struct rt_error *)letter->bytes.data);
    }
}

void near_on_refused(struct letter *letter)
{
    const struct switchboard *switchboard = letter->subject;
    const struct refusal *refusal = (const struct refusal *)letter->bytes.data;
    if (!switchboard->stopped) {
        switchboard->events->on_refused(switchboard->context, refusal->peer.text, &refusal->reason);
    }
}

void near_on_bytes(struct letter *letter)
{
    struct line *line = letter->subject;
    struct rt_buffer *waiting = &line->near.inbox.bytes;
    if (line->near.closing) {
        return;
    }
    line->near.uncredited_bytes += letter->bytes.size;
    if (waiting->data) {
        rt_buffer_append(waiting, letter->bytes.data, letter->bytes.size);
    } else {
        *waiting = letter->bytes;
        letter->bytes = (struct rt_buffer){0};
    }
    go_on(line);
}

void near_on_credit(struct letter *letter)
{
    struct line *line = letter->subject;
    bool was_congested = line_is_congested(line);
    line->near.unsent_bytes -= letter->number;
    if (was_congested && !line_is_congested(line)) {
        line->near.events->on_drain(line->near.context);
    }
}

void near_on_close(struct letter *letter)
{
    struct line *line = letter->subject;
    record_reason(line, (const struct rt_error *)letter->bytes.data);
    line->near.far_end_closed = true;
    go_on(line);
}

void line_attend(struct line *line, const struct line_events *events, void *context)
{
    line->near.events = events;
    line->near.context = context;
}

const char *line_peer(const struct line *line)
{
    return line->peer.text;
}

void line_send(struct line *line, struct rt_buffer *frame)
{
    assert(frame->size <= CONNECTION_FRAME_BYTES_MAX);
    if (line->near.closing) {
        rt_buffer_release(frame);
        return;
    }
    line->near.unsent_bytes += frame->size;
    if (line->near.far_end_closed) {
        rt_buffer_release(frame);
        do_later(line, on_turn);
    } else {
        mailbox_post(&line->thread->mailbox, (struct letter){far_send, line, 0, *frame});
        *frame = (struct rt_buffer){0};
    }
}

bool line_is_congested(const struct line *line)
{
    return line->near.closing || line->near.unsent_bytes >= LINE_WINDOW_BYTES;
}

void line_set_paused(struct line *line, bool paused)
{
    if (line->near.closing || paused == line->near.paused) {
        return;
    }
    line->near.paused = paused;
    tell_far_end(line, far_set_paused, paused);
    if (!paused) {
        do_later(line, on_turn);
    }
}

void line_set_silence_limit(struct line *line, unsigned silence_ms)
{
    tell_far_end(line, far_set_silence_limit, silence_ms);
}

void line_set_frame_limit(struct line *line, size_t bytes_max)
{
    line->near.frame_bytes_max = RT_MIN(bytes_max, CONNECTION_FRAME_BYTES_MAX);
}

void line_close(struct line *line)
{
    if (!line->near.closing) {
        line->near.closing = true;
        tell_far_end(line, far_close, 0);
        do_later(line, on_turn);
    }
}
