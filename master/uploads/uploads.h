/* master/uploads/uploads.h: jobs that come over HTTP. The master keeps their files by hash and never looks into one:
 * a confined rtctl reads them, and submits the job as any client would. Loop thread only.
 *
 *     intake      lists and pieces of files on their way to the disk
 *     order       a request for a job, checked and turned into rtctl's arguments
 *     readings    the requests in hand, each of which goes through
 *       tree          its upload as a folder,
 *       child         the rtctl that reads it,
 *       reader_link   and what that may ask of the master */
#pragma once

#include "master/uploads/state.h"

struct uploads *uploads_start(struct master *master, struct upload_options options);
/* Ends the readers, and fails the requests in hand. NULL is harmless to both. */
void uploads_stop(struct uploads *uploads);
/* After the loop has ended, and before master_free. */
void uploads_free(struct uploads *uploads);
/* The limits, and "refusal": why it takes no uploads, or null. The caller deletes it. */
cJSON *uploads_report(const struct uploads *uploads);
