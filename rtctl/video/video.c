#include "rtctl/video/video.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/new_file.h"
#include "rtctl/terminal/progress.h"
#include "rtctl/terminal/text.h"
#include "rtctl/video/ffmpeg.h"
#include "rtctl/video/projection.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIXEL_BYTES = 4, TRIAL_SIDE = 16 };

const char *video_read_name(struct argp_state *state, const char *text)
{
    if (!container_of(text)) {
        argp_error(state, "--video takes a name that ends in .mp4 or .webm, not '%s'", text);
    }
    return text;
}

/* Not every build of ffmpeg has every encoder. */
static bool try_ffmpeg(const struct container *container, struct rt_error *err)
{
    static const uint8_t black[TRIAL_SIDE * TRIAL_SIDE * PIXEL_BYTES];
    struct ffmpeg ffmpeg;
    bool ok = ffmpeg_start(&ffmpeg, container, (struct ffmpeg_input){TRIAL_SIDE, TRIAL_SIDE, false, 1}, err);
    if (ok) {
        rt_write_all(ffmpeg.frames_fd, black, sizeof black);
        ok = ffmpeg_finish(&ffmpeg, err) || rt_wrap(err, "a trial of the encoder %s", container->encoder);
    }
    ffmpeg_release(&ffmpeg);
    return ok;
}

static bool check_place(const char *path, const struct destination *destination, struct rt_error *err)
{
    struct stat status;
    if (destination->names_file && destination->format < 0) {
        return rt_fail(err, RT_INVALID, "it is made of the frames' files, so -o must be a folder");
    }
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        return rt_fail(err, RT_INVALID, "%s is a folder", path);
    }
    return true;
}

static bool prepare_folder(const char *path, struct rt_error *err)
{
    struct destination place = {.folder = rt_path_folder(path)};
    bool ok = destination_prepare(&place, err);
    destination_release(&place);
    return ok;
}

bool video_init(struct video *video, const char *name, const struct destination *destination,
                const struct inputs *inputs, struct rt_error *err)
{
    *video = (struct video){0};
    if (!name) {
        return true;
    }
    struct destination folder = {.folder = destination->folder};
    char *path = *name == '/' ? rt_strdup(name) : destination_path(&folder, name);
    video->path = destination->is_for_draft ? draft_path(path) : rt_strdup(path);
    free(path);
    video->container = container_of(name);
    return (check_place(video->path, destination, err) && inputs_spare(inputs, video->path, err) &&
            try_ffmpeg(video->container, err) && prepare_folder(video->path, err)) ||
           rt_wrap(err, "--video");
}

void video_release(struct video *video)
{
    free(video->path);
    *video = (struct video){0};
}

struct encoding {
    struct ffmpeg_input input;
    struct ffmpeg ffmpeg;
    uint8_t *frame;
};

/* An odd side gets its last pixels twice. Where alpha cannot be kept, white shows through, since shadows are black. */
static void fill_frame(const struct encoding *encoding, const struct rt_picture *picture)
{
    uint8_t *pixel = encoding->frame;
    for (size_t y = 0; y < encoding->input.height; y++) {
        for (size_t x = 0; x < encoding->input.width; x++, pixel += PIXEL_BYTES) {
            size_t index = RT_MIN(y, picture->height - 1) * picture->width + RT_MIN(x, picture->width - 1);
            const uint8_t *from = picture->bytes + index * picture->component_count;
            memcpy(pixel, from, 3);
            pixel[3] = picture->component_count == 4 ? from[3] : 255;
            for (int part = 0; !encoding->input.has_alpha && pixel[3] < 255 && part < 3; part++) {
                pixel[part] = (uint8_t)(255 - ((255 - pixel[part]) * pixel[3] + 127) / 255);
            }
        }
    }
}

static bool feed_frames(struct encoding *encoding, const struct reel *reel, const struct destination *destination,
                        struct rt_error *err)
{
    size_t frame_bytes = (size_t)encoding->input.width * encoding->input.height * PIXEL_BYTES;
    encoding->frame = rt_alloc_bulk(frame_bytes, 1);
    struct progress progress;
    progress_init(&progress);
    bool ok = true;
    for (size_t index = 0; ok && index < reel->count; index++) {
        double share = (double)index / (double)reel->count;
        if (progress_is_due(&progress, share)) {
            progress_show(&progress, share, progress_left_s(&progress, share), "encoding the video");
        }
        struct rt_picture picture;
        ok = projection_load(&picture, &reel->pictures[index], destination, err);
        if (ok) {
            fill_frame(encoding, &picture);
            free(picture.bytes);
            ok = rt_write_all(encoding->ffmpeg.frames_fd, encoding->frame, frame_bytes) ||
                 (ffmpeg_finish(&encoding->ffmpeg, err) && rt_fail(err, RT_IO, "ffmpeg stopped early"));
        }
    }
    progress_clear(&progress);
    free(encoding->frame);
    return ok && ffmpeg_finish(&encoding->ffmpeg, err);
}

static void append(void *sink, const void *data, size_t size)
{
    rt_sink_append(sink, data, size);
}

static bool save(int fd, const char *path, struct rt_error *err)
{
    off_t size = lseek(fd, 0, SEEK_END);
    if (size <= 0) {
        return rt_fail(err, RT_IO, "ffmpeg wrote nothing");
    }
    struct rt_new_file *file = rt_new_file_open(path, err);
    bool ok = file &&
              ((lseek(fd, 0, SEEK_SET) == 0 && rt_read_in_pieces(fd, (uint64_t)size, append, rt_new_file_sink(file))) ||
               rt_fail_errno(err, "cannot read what ffmpeg wrote")) &&
              rt_new_file_commit(file, RT_WRITE_FAST, err);
    rt_new_file_free(file);
    return ok;
}

/* Stops at the first frame that has any, but reads them all to learn that none has. */
static bool find_alpha(struct encoding *encoding, const struct reel *reel, const struct destination *destination,
                       struct rt_error *err)
{
    for (size_t frame = 0; !encoding->input.has_alpha && frame < reel->count; frame++) {
        struct rt_picture picture;
        if (!projection_load(&picture, &reel->pictures[frame], destination, err)) {
            return false;
        }
        size_t count = picture.component_count == 4 ? (size_t)picture.width * picture.height : 0;
        for (size_t index = 0; !encoding->input.has_alpha && index < count; index++) {
            encoding->input.has_alpha = picture.bytes[4 * index + 3] < 255;
        }
        free(picture.bytes);
    }
    return true;
}

static bool encode(const struct video *video, const struct reel *reel, const struct destination *destination, float fps,
                   struct rt_error *err)
{
    const struct reel_picture *first = reel->pictures;
    struct encoding encoding = {.input = {(first->width + 1) & ~1U, (first->height + 1) & ~1U, false, fps}};
    if (video->container->holds_alpha && !find_alpha(&encoding, reel, destination, err)) {
        return false;
    }
    bool ok = ffmpeg_start(&encoding.ffmpeg, video->container, encoding.input, err) &&
              feed_frames(&encoding, reel, destination, err) && save(fileno(encoding.ffmpeg.output), video->path, err);
    ffmpeg_release(&encoding.ffmpeg);
    return ok;
}

bool video_write(struct video *video, struct reel *reel, const struct destination *destination, struct rt_error *err)
{
    if (!video->path || !reel->count) {
        return true;
    }
    float fps = reel->fps > 0 ? reel->fps : RT_FRAME_RATE_USUAL;
    if (!reel_arrange(reel, err) || !projection_expose(reel, destination, err) ||
        !encode(video, reel, destination, fps, err)) {
        return rt_wrap(err, "the frames are on disk, but %s was not made", video->path);
    }
    rt_log_info("wrote %s (%zu frame%s at %.5g a second)", video->path, reel->count, plural(reel->count), fps);
    video->is_written = true;
    return true;
}
