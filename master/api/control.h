/* master/api/control.h: how the status port and clients read and drive the master. Loop thread only.
 *
 * A callback runs exactly once, perhaps before the call returns, and also when the master stops. What it is given is
 * borrowed for that call. On failure the result is NULL: RT_NOT_FOUND for an unknown job, image or worker, RT_REFUSED
 * for what the job's state does not allow (an unfinished image too), RT_INVALID for a bad value, RT_IO for the disk.
 *
 * The JSON. Times are Unix seconds, and null until they have come; all text is valid UTF-8. It is made to
 * be printed: most numbers are raw items.
 *   job      id, name, state, progress, eta_s (or null), error (or null), waiting (why it does not move, or null),
 *            priority, submitted_at, started_at, ended_at, elapsed_s (spent running), frame_count, frames_done,
 *            first_frame_number, last_frame_number, fps (or null), draft, image_count, images_done, tile_count,
 *            tiles_done, rays, worker_count, warning_count, warnings: [text], images: [image]
 *   image    name, frame (its index, from 0), frame_number (as users know it), channel (color, depth, normal, albedo,
 *            id), width, height, done, progress, bytes and sha256 (null until done)
 *   worker   id, name, address, state (idle, busy, draining, drained, stalled), phase, threads, isa, can_denoise,
 *            job, frame and frame_number (or null), tiles_done, rays, rays_per_s, scene_bytes_received, connected_at
 *   event    time, level (info, warning, error), worker (or null), message
 *   stats    id, tiles, rays, thread_s, wall_s, elapsed_s,
 *            stages: {fetch_s, load_s, build_s, trace_s, assemble_s},
 *            workers: [{name, tiles, rays, thread_s, fetch_s, load_s, build_s, trace_s}]
 *   tiles    frame, frame_number, width, height, tile_side, columns, rows, workers: [name], and three arrays over the
 *            tiles, row by row: state (0 queued, 1 leased, 2 done), worker (an index into workers, or -1),
 *            cost_us. Where a frame has over 16384 tiles, neighbours are merged and tile_side says so.
 *   removal  jobs_removed, bytes_freed
 *   farm     version, renderer_revision, state_id, run_id, address, keyed, started_at, store_error (or null),
 *            worker_count, thread_count, rays_per_s, jobs: {queued, running, paused, done, failed, cancelled} */
#pragma once

#include "master/api/reply.h"
#include "master/core/metrics.h"

struct master;

/* Of the state folder. */
const char *control_state_id(const struct master *master);
/* False where only the master's own user and root may be served: it has neither a key nor --insecure. */
bool control_admits_all_users(const struct master *master);

/* proto/messages/messages.h lists the verbs. */
void control_request(struct master *master, const struct message_request *request, control_on_reply *on_reply,
                     void *context);

/* Takes time in proportion to the workers. */
struct master_metrics control_metrics(const struct master *master);
/* Notes the progress and statistics that have gathered in memory in the journal. */
void control_checkpoint(struct master *master);
