/* proto/loop/mailbox.h: calls that any thread may have made on one loop, in the order in which they were posted. */
#pragma once

#include "common/base/buffer.h"

#include <pthread.h>
#include <uv.h>

struct letter {
    void (*on_arrival)(struct letter *letter);
    void *subject;
    size_t number;
    struct rt_buffer bytes; /* released after on_arrival, which may swap them for others */
};

struct letters {
    struct letter *items;
    size_t count, capacity;
};

struct mailbox {
    uv_async_t signal; /* keeps the loop running, unless the owner unrefs it */
    pthread_mutex_t lock;
    struct letters waiting, in_hand;
};

void mailbox_init(struct mailbox *mailbox, uv_loop_t *loop);
/* Any thread. Takes the letter's bytes. */
void mailbox_post(struct mailbox *mailbox, struct letter letter);
/* Delivers what is waiting, as the loop would. Not from within a letter. */
void mailbox_deliver(struct mailbox *mailbox);
/* Once it is empty, its signal is closed and no thread can post. */
void mailbox_release(struct mailbox *mailbox);
