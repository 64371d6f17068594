/* master/api/views/archive.h: a job's finished files as one zip file, made piece by piece. Loop thread only.
 *
 * It holds the files' names and one piece. Callbacks keep the rules of master/api/control.h. */
#pragma once

#include "common/base/buffer.h"

struct master;
struct archive;

struct archive_facts {
    uint64_t size;
    bool has_all; /* of the job's images */
};

/* The callback takes the archive. RT_REFUSED if no file is finished. */
typedef void archive_on_opened(void *context, struct archive *archive, const struct rt_error *err);
/* The piece may be empty, and lasts until the next is asked for. NULL if a file is gone or damaged. */
typedef void archive_on_piece(void *context, const struct rt_buffer *piece, const struct rt_error *err);

void archive_open(struct master *master, uint64_t job_id, archive_on_opened *on_opened, void *context);
struct archive_facts archive_facts(const struct archive *archive);
/* One at a time, until the pieces add up to the size. */
void archive_next_piece(struct archive *archive, archive_on_piece *on_piece, void *context);
/* Not while a piece is asked for. NULL is harmless. */
void archive_free(struct archive *archive);
