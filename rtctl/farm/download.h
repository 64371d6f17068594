/* rtctl/farm/download.h: a job's images on their way from the master to the disk, one at a time. */
#pragma once

#include "common/base/new_file.h"
#include "rtctl/farm/client.h"
#include "rtctl/files/destination.h"
#include "rtctl/files/inputs.h"

/* Zeroed, with the destination set, it waits for the first message of a file. */
struct download {
    const struct destination *destination;
    struct inputs inputs;
    bool is_partial; /* the file goes to NAME.partial.png, so that nobody takes it for finished */
    uint32_t saved_count;
    struct rt_list paths; /* of the files that are in place */
    struct message_file announced;
    char *path;
    struct rt_new_file *file;
    struct hasher *hasher;
};

/* Learns which files the job was read from. Call before the first file. */
bool download_learn_inputs(struct download *download, struct client *client, uint64_t job_id, struct rt_error *err);
/* Takes a FILE or one of its CHUNKs, and fails on anything else. The last one saves the file, if its hash is right. */
bool download_add(struct download *download, struct client *client, const struct message *message,
                  struct rt_error *err);
/* Discards a file that was cut off. */
void download_restart(struct download *download);
void download_release(struct download *download);
