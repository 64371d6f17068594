/* master/clients/submit.h: a job on its way in. Loop thread only.
 *
 * What the client sends is gathered up to a bound, and then staged in the store while the client waits. So a submit of
 * any length takes little memory, and the disk sets its pace. */
#pragma once

#include "master/peers/peer.h"

struct submit;

struct submit *submit_new(struct peer *peer, const struct message_submit *request, void (*on_ready)(void *owner),
                          struct rt_error *err);
/* Undoes it, unless it was accepted. It must not be busy. NULL is harmless. */
void submit_free(struct submit *submit);
/* Before the commit. Borrows it. */
void submit_set_source(struct submit *submit, const struct job_source *source);
bool submit_receive(struct submit *submit, const struct message *message, struct rt_error *err);
/* While it is, the peer is held and must not be read. Then on_ready gets the peer's owner. */
bool submit_is_busy(const struct submit *submit);
bool submit_is_accepted(const struct submit *submit);
/* 0 until it is accepted. */
uint64_t submit_job_id(const struct submit *submit);
