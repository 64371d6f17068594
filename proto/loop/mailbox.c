#include "proto/loop/mailbox.h"

#include "common/base/memory.h"

#include <assert.h>
#include <stdlib.h>

void mailbox_deliver(struct mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    struct letters arrived = mailbox->waiting;
    mailbox->waiting = mailbox->in_hand;
    pthread_mutex_unlock(&mailbox->lock);
    for (size_t index = 0; index < arrived.count; index++) {
        arrived.items[index].on_arrival(&arrived.items[index]);
        rt_buffer_release(&arrived.items[index].bytes);
    }
    mailbox->in_hand = (struct letters){.items = arrived.items, .capacity = arrived.capacity};
}

static void on_signal(uv_async_t *signal)
{
    mailbox_deliver(signal->data);
}

void mailbox_init(struct mailbox *mailbox, uv_loop_t *loop)
{
    *mailbox = (struct mailbox){.signal.data = mailbox};
    pthread_mutex_init(&mailbox->lock, NULL);
    uv_async_init(loop, &mailbox->signal, on_signal);
}

void mailbox_post(struct mailbox *mailbox, struct letter letter)
{
    struct letters *waiting = &mailbox->waiting;
    pthread_mutex_lock(&mailbox->lock);
    bool is_first = waiting->count == 0;
    waiting->items = rt_grow(waiting->items, &waiting->capacity, waiting->count + 1, sizeof letter);
    waiting->items[waiting->count++] = letter;
    pthread_mutex_unlock(&mailbox->lock);
    if (is_first) {
        uv_async_send(&mailbox->signal);
    }
}

void mailbox_release(struct mailbox *mailbox)
{
    assert(mailbox->waiting.count == 0);
    pthread_mutex_destroy(&mailbox->lock);
    free(mailbox->waiting.items);
    free(mailbox->in_hand.items);
}
