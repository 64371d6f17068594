#include "rtctl/farm/client.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "proto/crypto/crypto.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_PATIENCE_S = 1, LATER_PATIENCE_S = 60, TROUBLE_TRIES_MAX = 8, PAUSE_MS_MIN = 20, PAUSE_MS_MAX = 1000 };

static void on_open(struct connection *connection)
{
    ((struct client *)connection_context(connection))->open = true;
}

static void on_frame(struct connection *connection, const uint8_t *data, size_t size)
{
    struct client *client = connection_context(connection);
    rt_buffer_append(&client->inbox, &size, sizeof size);
    rt_buffer_append(&client->inbox, data, size);
}

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    struct client *client = connection_context(connection);
    client->connection = NULL;
    client->open = false;
    client->close_reason = reason ? *reason : (struct rt_error){RT_IO, "the connection was closed"};
}

static void on_interrupt(uv_signal_t *handle, int number)
{
    (void)number;
    ((struct client *)handle->data)->interrupted = true;
}

/* Or a timer that is due as the loop starts would leave it waiting for the next event. */
static void on_timer(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static void on_deadline(uv_timer_t *timer)
{
    ((struct client *)timer->data)->is_overdue = true;
    uv_stop(timer->loop);
}

static bool is_stopped(const struct client *client)
{
    return client->interrupted || client->is_overdue;
}

static const struct connection_events events = {.on_open = on_open, .on_frame = on_frame, .on_close = on_close};

static bool start_loop(struct client *client, struct rt_error *err)
{
    if (!crypto_load(err)) {
        return false;
    }
    int status = uv_loop_init(&client->loop);
    if (status != 0) {
        return rt_fail(err, RT_IO, "cannot start the event loop: %s", uv_strerror(status));
    }
    uv_timer_init(&client->loop, &client->timer);
    uv_signal_init(&client->loop, &client->interrupt);
    uv_timer_init(&client->loop, &client->deadline);
    client->interrupt.data = client->deadline.data = client;
    client->started = true;
    progress_init(&client->progress);
    return true;
}

bool client_init(struct client *client, struct rt_error *err)
{
    const char *key_path = farm_key_path();
    *client = (struct client){.has_key = key_path != NULL};
    return farm_address(&client->address, err) && (!key_path || key_load(&client->key, key_path, err)) &&
           start_loop(client, err);
}

void client_flush(struct client *client)
{
    while (client->open && connection_queued_bytes(client->connection)) {
        uv_run(&client->loop, UV_RUN_ONCE);
    }
}

void client_hang_up(struct client *client)
{
    if (client->connection) {
        connection_abort(client->connection, &(struct rt_error){RT_IO, "the connection was closed"});
    }
    while (client->connection) {
        uv_run(&client->loop, UV_RUN_ONCE);
    }
    rt_buffer_release(&client->inbox);
    client->inbox_offset = 0;
}

void client_release(struct client *client)
{
    progress_clear(&client->progress);
    if (client->interrupted) {
        fputs(client->progress.live ? "\r\033[K" : "", stderr);
        rt_log_info("%s", client->farewell);
        fflush(stdout);
        /* Dying of the signal tells a shell script to stop too. */
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    if (client->started) {
        client_hang_up(client);
        uv_close((uv_handle_t *)&client->timer, NULL);
        uv_close((uv_handle_t *)&client->deadline, NULL);
        uv_close((uv_handle_t *)&client->interrupt, NULL);
        uv_run(&client->loop, UV_RUN_DEFAULT);
        uv_loop_close(&client->loop);
    }
    rt_buffer_release(&client->outgoing);
    free(client->farewell);
    explicit_bzero(client, sizeof *client);
}

void client_catch_interrupt(struct client *client, char *farewell)
{
    free(client->farewell);
    client->farewell = farewell;
    uv_signal_start_oneshot(&client->interrupt, on_interrupt, SIGINT);
}

void client_set_deadline(struct client *client, double seconds)
{
    if (client->is_overdue) {
        client_hang_up(client); /* The master may be in the middle of an answer. */
    }
    client->is_overdue = false;
    uv_timer_stop(&client->deadline);
    if (seconds >= 0) {
        uv_update_time(&client->loop);
        uv_timer_start(&client->deadline, on_deadline, (uint64_t)(1000 * seconds), 0);
    }
}

static bool fail_interrupted(struct rt_error *err)
{
    return rt_fail(err, RT_CANCELLED, "interrupted");
}

bool client_sleep(struct client *client, uint64_t duration_ms, struct rt_error *err)
{
    uv_update_time(&client->loop);
    uv_timer_start(&client->timer, on_timer, duration_ms, 0);
    while (uv_is_active((uv_handle_t *)&client->timer) && !is_stopped(client)) {
        uv_run(&client->loop, UV_RUN_ONCE);
    }
    return !is_stopped(client) || fail_interrupted(err);
}

static bool fail_closed(struct client *client, struct rt_error *err)
{
    if (is_stopped(client)) {
        return fail_interrupted(err);
    }
    *err = client->close_reason;
    client->worth_another_try = err->code == RT_IO || err->code == RT_NOT_FOUND;
    const char *what = !client->worth_another_try ? "cannot talk to" : client->has_answered ? "lost" : "cannot reach";
    return rt_wrap(err, "%s the master at %s", what, address_to_text(&client->address).text);
}

bool client_send(struct client *client, const struct message *message)
{
    while (client->open && connection_is_congested(client->connection) && !is_stopped(client)) {
        uv_run(&client->loop, UV_RUN_ONCE);
    }
    if (client->open) {
        message_encode(message, &client->outgoing);
        connection_send(client->connection, client->outgoing.data, client->outgoing.size);
        rt_buffer_truncate(&client->outgoing, 0);
    }
    return client->open && !is_stopped(client);
}

static bool next_message(struct client *client, struct message *out, struct rt_error *err)
{
    if (client->inbox_offset && client->inbox_offset == client->inbox.size) {
        rt_buffer_truncate(&client->inbox, 0);
        client->inbox_offset = 0;
    }
    while (!client->inbox.size && client->connection && !is_stopped(client)) {
        uv_run(&client->loop, UV_RUN_ONCE);
    }
    if (!client->inbox.size || is_stopped(client)) {
        return fail_closed(client, err);
    }
    size_t size;
    const uint8_t *record = client->inbox.data + client->inbox_offset;
    memcpy(&size, record, sizeof size);
    client->inbox_offset += sizeof size + size;
    return message_decode(out, record + sizeof size, size, err) || rt_wrap(err, "the master's answer");
}

static void note_return(struct client *client)
{
    if (client->said_away) {
        rt_log_info("the master is back");
    }
    client->said_away = false;
    client->away_since_ms = client->trouble_count = 0;
}

bool client_receive(struct client *client, struct message *out, struct rt_error *err)
{
    do {
        if (!next_message(client, out, err)) {
            return false;
        }
    } while (out->kind == MESSAGE_PING);
    if (out->kind == MESSAGE_WELCOME) {
        return true;
    }
    client->has_answered = true;
    if (out->kind == MESSAGE_BYE) {
        /* A master that is stopping will be back. One with a full disk may not get better, and must be heard. */
        *err = out->error;
        client->worth_another_try =
            err->code == RT_CANCELLED || (err->code == RT_IO && ++client->trouble_count < TROUBLE_TRIES_MAX);
        return rt_wrap(err, "the master at %s says", address_to_text(&client->address).text);
    }
    if (out->kind == MESSAGE_ERROR) {
        *err = out->error;
        return false;
    }
    /* WANT is no sign of health: a master that cannot store a blob still asks for it. */
    if (out->kind != MESSAGE_WANT) {
        note_return(client);
    }
    return true;
}

bool client_fail_unexpected(const struct message *message, struct rt_error *err)
{
    return rt_fail(err, RT_PROTOCOL, "the master sent an unexpected %s message", message_kind_name(message->kind));
}

/* Ids start from 1 in each state folder, so nothing is asked until the master has said which it has. */
static bool check_state_folder(struct client *client, struct rt_error *err)
{
    struct message message = {0};
    if (!client_receive(client, &message, err)) {
        return false;
    }
    if (message.kind != MESSAGE_WELCOME) {
        return client_fail_unexpected(&message, err);
    }
    if (client->job_id && *client->state_id && strcmp(client->state_id, message.welcome.state_id) != 0) {
        client_hang_up(client);
        return job_fail_swapped(client->job_id, err);
    }
    memcpy(client->state_id, message.welcome.state_id, sizeof client->state_id);
    return true;
}

static bool greet(struct client *client, struct rt_error *err)
{
    while (client->connection && !client->open && !is_stopped(client)) {
        uv_run(&client->loop, UV_RUN_ONCE);
    }
    struct message hello = {MESSAGE_HELLO,
                            .hello = {.protocol_version = MESSAGE_PROTOCOL_VERSION, .role = ROLE_CLIENT}};
    client_send(client, &hello);
    return check_state_folder(client, err);
}

static bool connect_once(struct client *client, struct rt_error *err)
{
    if (client->is_masters_child) {
        return rt_fail(err, RT_IO, "the master has hung up");
    }
    uv_update_time(&client->loop);
    client->connection =
        connection_dial(&client->loop, &client->address, client->has_key ? &client->key : NULL, &events, client);
    if (!client->has_key && !farm_is_named()) {
        connection_require_own_user(client->connection);
    }
    connection_set_silence_limit(client->connection, MESSAGE_SILENCE_MS);
    return greet(client, err);
}

bool client_init_on_socket(struct client *client, int fd, struct rt_error *err)
{
    *client = (struct client){.is_masters_child = true};
    if (!start_loop(client, err)) {
        return false;
    }
    client->connection = connection_open_pair_end(&client->loop, fd, true, &events, client);
    return greet(client, err);
}

static double patience_s(const struct client *client)
{
    if (farm_reconnect_s() >= 0) {
        return farm_reconnect_s();
    }
    return !client->has_answered ? FIRST_PATIENCE_S : client->patient ? 1e12 : LATER_PATIENCE_S;
}

static const char *advice(const struct client *client)
{
    const char *cause = client->close_reason.message, *host = client->address.host;
    if (strstr(cause, "resolve")) {
        return "check --master or RTFARM_MASTER";
    }
    if (strstr(cause, uv_strerror(UV_ECONNREFUSED))) {
        if (farm_is_here(&client->address)) {
            return "start one with 'rtmaster', or name another with --master HOST:PORT";
        }
        return strchr(host, ':')
                   ? "to be reached over IPv6, it needs 'rtmaster --listen [::]:PORT --key-file FILE'"
                   : "to be reached from other machines, it needs 'rtmaster --listen :PORT --key-file FILE'";
    }
    return strstr(cause, "closed") || strstr(cause, uv_strerror(UV_ECONNRESET))
               ? "is that the port of its --listen (7400), and not of its --status?"
               : "check the address, and any firewall on the way";
}

static bool give_up(const struct client *client, struct rt_error *err)
{
    struct rt_error cause = *err;
    return !client->has_answered && rt_fail(err, cause.code, "%s; %s", cause.message, advice(client));
}

/* The pause grows with the absence, and is jittered so that a restarted master is not met by everyone at once. */
static bool wait_to_try_again(struct client *client, struct rt_error *err)
{
    uint64_t now_ms = rt_now_ms();
    client->away_since_ms = client->away_since_ms ? client->away_since_ms : now_ms;
    uint64_t away_ms = now_ms - client->away_since_ms;
    if ((double)away_ms >= 1000 * patience_s(client)) {
        return give_up(client, err);
    }
    if (!client->said_away && patience_s(client) > FIRST_PATIENCE_S) {
        client->said_away = true;
        progress_clear(&client->progress);
        rt_log_warning("%s; trying again", err->message);
    }
    uint32_t pause_ms = (uint32_t)RT_MIN(PAUSE_MS_MIN + away_ms / 2, PAUSE_MS_MAX);
    return client_sleep(client, rt_jitter(pause_ms), err);
}

bool client_converse(struct client *client, bool (*exchange)(struct client *, void *context, struct rt_error *),
                     void *context, struct rt_error *err)
{
    /* The first try counts too: one that meets silence takes longer than all the patience there is. */
    client->away_since_ms = client->has_answered ? 0 : rt_now_ms();
    do {
        client->worth_another_try = false;
        if (!client->open) {
            client_hang_up(client);
        }
        if ((client->open || connect_once(client, err)) && exchange(client, context, err)) {
            return true;
        }
        if (client->worth_another_try) {
            client_hang_up(client);
        }
    } while (client->worth_another_try && wait_to_try_again(client, err));
    return false;
}
