/* A line's far end: a connection on a socket thread. Its context is that thread until it opens, and then its line. */
#include "proto/net/line_private.h"

#include "proto/net/connection_private.h"

#include <stdio.h>
#include <stdlib.h>

static void tell_near_end(struct line *line, letter_handler *handler, const struct rt_error *reason)
{
    struct letter letter = {.on_arrival = handler, .subject = line};
    if (reason) {
        rt_buffer_append(&letter.bytes, reason, sizeof *reason);
    }
    mailbox_post(&line->thread->switchboard->mailbox, letter);
}

static void apply_brake(struct line *line)
{
    if (line->far.connection) {
        connection_set_paused(line->far.connection, line->far.paused || line->far.untaken_bytes >= LINE_WINDOW_BYTES);
    }
}

static void on_bytes(struct connection *connection, struct rt_buffer bytes)
{
    struct line *line = connection_context(connection);
    line->far.untaken_bytes += bytes.size;
    mailbox_post(&line->thread->switchboard->mailbox, (struct letter){near_on_bytes, line, 0, bytes});
    apply_brake(line);
}

static void credit_if_due(struct connection *connection)
{
    struct line *line = connection_context(connection);
    if (line->far.uncredited_bytes >= LINE_CREDIT_BYTES && !connection_is_congested(connection)) {
        mailbox_post(&line->thread->switchboard->mailbox,
                     (struct letter){near_on_credit, line, line->far.uncredited_bytes, {0}});
        line->far.uncredited_bytes = 0;
    }
}

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    struct line *line = connection_context(connection);
    line->far.connection = NULL;
    tell_near_end(line, near_on_close, reason);
}

static void on_pair_open(struct connection *connection)
{
    apply_brake(connection_context(connection));
}

static const struct connection_events LINE_EVENTS = {
    .on_open = on_pair_open, .on_drain = credit_if_due, .on_close = on_close};

static void on_stranger_admitted(struct connection *connection)
{
    struct line *line = line_new(connection_context(connection));
    line->far.connection = connection;
    snprintf(line->peer.text, sizeof line->peer.text, "%s", connection_peer(connection));
    connection_hand_over(connection, &LINE_EVENTS, on_bytes, line);
    struct rt_error refusal;
    bool is_refused = line->thread->switchboard->checks_users && !connection_check_peer_user(connection, &refusal);
    tell_near_end(line, near_on_open, is_refused ? &refusal : NULL);
}

static void on_stranger_gone(struct connection *connection, const struct rt_error *reason)
{
    if (!reason || reason->code == RT_IO) {
        return;
    }
    struct switchboard *switchboard = ((struct socket_thread *)connection_context(connection))->switchboard;
    struct refusal refusal = {.reason = *reason};
    snprintf(refusal.peer.text, sizeof refusal.peer.text, "%s", connection_peer(connection));
    struct letter letter = {.on_arrival = near_on_refused, .subject = switchboard};
    rt_buffer_append(&letter.bytes, &refusal, sizeof refusal);
    mailbox_post(&switchboard->mailbox, letter);
}

const struct connection_events FAR_END_EVENTS = {.on_open = on_stranger_admitted, .on_close = on_stranger_gone};

void far_open_pair_end(struct letter *letter)
{
    struct line *line = letter->subject;
    line->far.connection =
        connection_open_pair_end(&line->thread->loop, (int)letter->number, false, &LINE_EVENTS, line);
    connection_hand_over(line->far.connection, &LINE_EVENTS, on_bytes, line);
}

void far_send(struct letter *letter)
{
    struct line *line = letter->subject;
    if (line->far.connection) {
        connection_send(line->far.connection, letter->bytes.data, letter->bytes.size);
        line->far.uncredited_bytes += letter->bytes.size;
        credit_if_due(line->far.connection);
    }
}

void far_credit(struct letter *letter)
{
    struct line *line = letter->subject;
    line->far.untaken_bytes -= letter->number;
    apply_brake(line);
}

void far_set_paused(struct letter *letter)
{
    struct line *line = letter->subject;
    line->far.paused = letter->number != 0;
    apply_brake(line);
}

void far_set_silence_limit(struct letter *letter)
{
    const struct line *line = letter->subject;
    if (line->far.connection) {
        connection_set_silence_limit(line->far.connection, (unsigned)letter->number);
    }
}

void far_close(struct letter *letter)
{
    const struct line *line = letter->subject;
    if (line->far.connection) {
        connection_close(line->far.connection);
    }
}

void far_abort(struct letter *letter)
{
    const struct line *line = letter->subject;
    if (line->far.connection) {
        connection_abort(line->far.connection, NULL);
    }
}

void far_free(struct letter *letter)
{
    free(letter->subject);
}
