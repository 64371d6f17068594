#include "rtctl/terminal/progress.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "rtctl/terminal/text.h"

#include <string.h>

enum { BAR_EVERY_MS = 100, LINE_EVERY_MS = 1000, LINE_AT_LEAST_EVERY_MS = 30000, LINE_EVERY_PERCENT = 10 };
enum { BAR_CELLS_MAX = 30 };

void progress_init(struct progress *progress)
{
    uint64_t now_ms = rt_now_ms();
    *progress = (struct progress){.live = terminal_is_live(stderr), .start_ms = now_ms, .shown_ms = now_ms};
}

static int percent_of(double share)
{
    return (int)(RT_MIN(RT_MAX(share, 0), 1) * 100);
}

bool progress_is_due(const struct progress *progress, double share)
{
    uint64_t since_ms = rt_now_ms() - progress->shown_ms;
    if (progress->live) {
        return since_ms >= BAR_EVERY_MS;
    }
    int gain = percent_of(share) - progress->shown_percent;
    bool is_first = progress->shown_ms == progress->start_ms;
    return since_ms >= (gain >= LINE_EVERY_PERCENT || is_first ? LINE_EVERY_MS : LINE_AT_LEAST_EVERY_MS);
}

double progress_left_s(const struct progress *progress, double share)
{
    return share > 0 ? (double)(rt_now_ms() - progress->start_ms) / 1000 * (1 - share) / share : -1;
}

static void append_bar(struct rt_buffer *line, int percent, unsigned cell_count)
{
    char done[BAR_CELLS_MAX + 1] = "", rest[BAR_CELLS_MAX + 1] = "";
    unsigned done_count = cell_count * (unsigned)percent / 100;
    memset(done, '#', done_count);
    memset(rest, '-', cell_count - done_count);
    rt_buffer_printf(line, "\r[");
    text_append(line, stderr, COLOR_GREEN, done);
    text_append(line, stderr, COLOR_DIM, rest);
    rt_buffer_printf(line, "] ");
}

/* A line that wraps could not be drawn over. */
static void cut_to_width(char *text, size_t width)
{
    for (size_t length = strlen(text); text_width(text) > width;) {
        text[--length] = 0;
    }
}

void progress_show(struct progress *progress, double share, double left_s, const char *detail)
{
    progress->shown_ms = rt_now_ms();
    progress->shown_percent = percent_of(share);
    char left[48] = "", text[256];
    if (left_s >= 0) {
        snprintf(left, sizeof left, "  %s left", left_s < 1 ? "<1 s" : duration_text(left_s).text);
    }
    snprintf(text, sizeof text, "%3d%%%s  %s", progress->shown_percent, left, detail);
    struct rt_buffer line = {0};
    if (progress->live) {
        unsigned columns = RT_MAX(terminal_columns(stderr), 8), cell_count = RT_MIN(columns / 4, BAR_CELLS_MAX);
        append_bar(&line, progress->shown_percent, cell_count);
        cut_to_width(text, columns - cell_count - sizeof "[] ");
    }
    text_append(&line, stderr, COLOR_NONE, text);
    fprintf(stderr, "%s%s", (const char *)line.data, progress->live ? "\033[K" : "\n");
    progress->drawn = progress->live;
    rt_buffer_release(&line);
}

void progress_clear(struct progress *progress)
{
    if (progress->drawn) {
        fputs("\r\033[K", stderr);
    }
    progress->drawn = false;
}
