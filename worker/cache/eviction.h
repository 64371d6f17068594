/* worker/cache/eviction.h: which files go when the cache is too large, and the pins that keep those in use.
 *
 * A pin is a shared lock on one byte of the folder, at an offset taken from a hash, so the kernel lifts it when its
 * holder dies. The kernel walks all of a folder's locks to add one. So a scene has one pin, on its manifest, and
 * whoever evicts reads the pinned manifests to learn what they cover. */
#pragma once

#include "worker/cache/blob_file.h"
#include "worker/cache/folder.h"

#define EVICTION_PARTIAL_SUFFIX ".part"

enum pin_kind { PIN_SCENE, PIN_PARTIAL_FILE };

/* Pins are not counted, and end with the folder's descriptor. */
void eviction_set_pinned(const struct cache_folder *folder, enum pin_kind kind, const struct hash *hash, bool pinned);

struct eviction_plan {
    uint64_t trigger_bytes;  /* if more is there, it goes well below this, so that the next eviction is some way off */
    uint64_t file_bytes_min; /* what a smaller file counts as */
};

/* Deletes what dead workers left of partial files, then the unpinned files that were used longest ago. Returns the
 * bytes that stay. Counts a step for each file. */
uint64_t eviction_run(const struct cache_folder *folder, struct eviction_plan plan, struct render_control *progress);
