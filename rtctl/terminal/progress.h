/* rtctl/terminal/progress.h: progress on stderr: a bar on a terminal, and an occasional plain line in a pipe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool live, drawn;
    uint64_t start_ms, shown_ms;
    int shown_percent;
};

void progress_init(struct progress *progress);
/* Whether progress_show would show this share now. Work that ends at once shows nothing. */
bool progress_is_due(const struct progress *progress, double share);
/* Time left is negative if unknown. The detail is cut to fit. */
void progress_show(struct progress *progress, double share, double left_s, const char *detail);
/* Time left if the rest goes as fast as the share so far. */
double progress_left_s(const struct progress *progress, double share);
/* Takes the bar away, before a message and at the end. */
void progress_clear(struct progress *progress);
