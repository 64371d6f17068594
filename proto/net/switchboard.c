/* The socket threads. All listen on one socket, so a connection goes to whichever has time to accept it. */
#include "proto/net/line_private.h"

#include "common/base/memory.h"
#include "proto/net/connection_private.h"

#include <assert.h>
#include <stdlib.h>

enum { THREAD_STACK_BYTES = 8 << 20 };

static void *serve(void *loop)
{
    pthread_setname_np(pthread_self(), "sockets");
    uv_run(loop, UV_RUN_DEFAULT);
    return NULL;
}

static bool open_port(struct switchboard *switchboard, const struct switchboard_options *options, struct rt_error *err)
{
    struct socket_thread *threads = switchboard->threads;
    for (unsigned index = 0; index < options->thread_count; index++) {
        struct socket_thread *thread = &threads[index];
        int status = uv_loop_init(&thread->loop);
        if (status != 0) {
            return rt_fail(err, RT_IO, "cannot start a socket thread: %s", uv_strerror(status));
        }
        thread->switchboard = switchboard;
        switchboard->thread_count++;
        thread->listener = index == 0 ? listener_new(&thread->loop, &options->address, options->key, options->insecure,
                                                     &FAR_END_EVENTS, thread, err)
                                      : listener_share(threads[0].listener, &thread->loop, thread, err);
        if (!thread->listener) {
            return false;
        }
        listener_divide_lobby(thread->listener, options->thread_count);
    }
    return true;
}

static void abandon(struct switchboard *switchboard)
{
    for (unsigned index = 0; index < switchboard->thread_count; index++) {
        struct socket_thread *thread = &switchboard->threads[index];
        listener_free(thread->listener);
        uv_run(&thread->loop, UV_RUN_DEFAULT);
        uv_loop_close(&thread->loop);
    }
    free(switchboard->threads);
    free(switchboard);
}

struct switchboard *switchboard_new(uv_loop_t *loop, const struct switchboard_options *options,
                                    const struct switchboard_events *events, void *context, struct rt_error *err)
{
    assert(options->thread_count > 0);
    struct switchboard *switchboard = rt_alloc(1, sizeof *switchboard);
    *switchboard = (struct switchboard){.checks_users = !options->key && !options->insecure,
                                        .threads = rt_alloc(options->thread_count, sizeof *switchboard->threads),
                                        .events = events,
                                        .context = context,
                                        .busy_count = options->thread_count};
    if (!open_port(switchboard, options, err)) {
        abandon(switchboard);
        return NULL;
    }
    switchboard->address = listener_address(switchboard->threads[0].listener);
    mailbox_init(&switchboard->mailbox, loop);
    for (unsigned index = 0; index < switchboard->thread_count; index++) {
        struct socket_thread *thread = &switchboard->threads[index];
        mailbox_init(&thread->mailbox, &thread->loop);
        if (pthread_create(&thread->thread, NULL, serve, &thread->loop) != 0) {
            rt_out_of_memory(THREAD_STACK_BYTES);
        }
    }
    return switchboard;
}

struct address switchboard_address(const struct switchboard *switchboard)
{
    return switchboard->address;
}

struct line *switchboard_open_pair_end(struct switchboard *switchboard, int fd)
{
    struct line *line = line_new(&switchboard->threads[0]);
    switchboard_count_busy(switchboard, 1);
    mailbox_post(&line->thread->mailbox, (struct letter){far_open_pair_end, line, (size_t)fd, {0}});
    return line;
}

static void tell_threads(struct switchboard *switchboard, letter_handler *handler)
{
    for (unsigned index = 0; index < switchboard->thread_count; index++) {
        struct socket_thread *thread = &switchboard->threads[index];
        mailbox_post(&thread->mailbox, (struct letter){.on_arrival = handler, .subject = thread});
    }
}

static void on_thread_stopped(struct letter *letter)
{
    switchboard_count_busy(letter->subject, -1);
}

/* Its answer follows the letters of all lines that it has opened. */
static void stop_listening(struct letter *letter)
{
    struct socket_thread *thread = letter->subject;
    listener_free(thread->listener);
    mailbox_post(&thread->switchboard->mailbox,
                 (struct letter){.on_arrival = on_thread_stopped, .subject = thread->switchboard});
}

void switchboard_stop(struct switchboard *switchboard)
{
    if (!switchboard->stopped) {
        switchboard->stopped = true;
        tell_threads(switchboard, stop_listening);
    }
}

static void quit(struct letter *letter)
{
    uv_close((uv_handle_t *)&((struct socket_thread *)letter->subject)->mailbox.signal, NULL);
}

static void on_mailbox_closed(uv_handle_t *signal)
{
    struct switchboard *switchboard = signal->data;
    mailbox_release(&switchboard->mailbox);
    free(switchboard);
}

void switchboard_free(struct switchboard *switchboard)
{
    if (!switchboard) {
        return;
    }
    assert(switchboard->busy_count == 0);
    tell_threads(switchboard, quit);
    for (unsigned index = 0; index < switchboard->thread_count; index++) {
        struct socket_thread *thread = &switchboard->threads[index];
        pthread_join(thread->thread, NULL);
        mailbox_release(&thread->mailbox);
        uv_loop_close(&thread->loop);
    }
    /* Strangers who were being refused may have left since. */
    mailbox_deliver(&switchboard->mailbox);
    free(switchboard->threads);
    switchboard->mailbox.signal.data = switchboard;
    uv_close((uv_handle_t *)&switchboard->mailbox.signal, on_mailbox_closed);
}
