/* master/uploads/intake.h: files on their way in. Loop thread only. A body is borrowed until the reply. */
#pragma once

#include "master/uploads/state.h"

enum { INTAKE_LIST_BYTES_MAX = 16 << 20, INTAKE_PIECE_BYTES_MAX = 8 << 20 };

/* Sets room aside for the files. Replies with the upload's id, and the contents that are missing. */
void intake_list(struct uploads *uploads, const struct rt_buffer *body, upload_on_reply *on_reply, void *context);
/* Replies with "received", also on failure. */
void intake_piece(struct uploads *uploads, const struct hash *hash, uint64_t offset, const struct rt_buffer *body,
                  upload_on_reply *on_reply, void *context);
/* Replies with an upload's files, as they were listed. */
void intake_describe(struct uploads *uploads, const struct hash *id, upload_on_reply *on_reply, void *context);
/* Replies with what the job was made from. */
void intake_describe_job(struct uploads *uploads, uint64_t job_id, upload_on_reply *on_reply, void *context);
