/* rtctl/farm/parcel.h: a whole job, packed before the master hears of it, so that it can be sent again.
 *
 * All but the first few megabytes of its blobs wait in a scratch file. */
#pragma once

#include "common/base/list.h"
#include "rtctl/farm/client.h"

struct parcel;

struct parcel *parcel_new(void);
void parcel_free(struct parcel *parcel);
/* Takes an empty file for the blobs that wait, in place of one under $TMPDIR. */
void parcel_spill_into(struct parcel *parcel, int fd);
/* Adds the scene's cameras as frames. The pool compresses its images. */
bool parcel_add_scene(struct parcel *parcel, const struct rt_scene *scene, struct rt_pool *pool, struct rt_error *err);
size_t parcel_frame_count(const struct parcel *parcel);
/* Borrows both lists of texts. */
void parcel_add_notes(struct parcel *parcel, const struct rt_list *warnings, const struct rt_list *input_marks);
/* Sends what the master lacks. However often the connection is lost, this makes one job. Fills in the token. */
bool parcel_submit(struct parcel *parcel, struct client *client, struct message_submit submit, uint64_t *job_id,
                   struct rt_error *err);
/* The bytes of blobs that the master asked for. */
uint64_t parcel_sent_bytes(const struct parcel *parcel);
