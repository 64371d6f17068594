#include "common/image/exr.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <tinyexr.h>
#include <unistd.h>

enum { COMPRESSION_RATIO_MAX = 1100 }; /* deflate reaches 1032, and the other methods less */

#define FOR_EACH_FUNCTION(apply)                                                                                       \
    apply(ParseEXRVersionFromMemory) apply(ParseEXRHeaderFromMemory) apply(LoadEXRImageFromMemory) apply(FreeEXRImage) \
        apply(SaveEXRImageToMemory) apply(FreeEXRErrorMessage)

#define DECLARE(name) __typeof__(name) *(name);
static struct {
    FOR_EACH_FUNCTION(DECLARE)
    struct rt_error failure;
} tinyexr;

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function && !tinyexr.failure.code) {
        rt_fail(&tinyexr.failure, RT_NOT_FOUND, "EXR files need the tinyexr library: %s", dlerror());
    }
    return function;
}

static void open_library(void)
{
    void *library = dlopen(TINYEXR_SONAME, RTLD_LAZY);
#define FIND(name) tinyexr.name = (__typeof__(name) *)find(library, #name);
    FOR_EACH_FUNCTION(FIND)
}

static bool load_library(struct rt_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return !tinyexr.failure.code || rt_fail(err, tinyexr.failure.code, "%s", tinyexr.failure.message);
}

/* Takes tinyexr's message, which may be NULL. */
static bool fail_with(struct rt_error *err, const char *what, const char *message)
{
    const char *cause = message ? message : "damaged or cut off";
    rt_fail(err, RT_INVALID, "%s: %.*s", what, (int)strcspn(cause, "\n"), cause);
    tinyexr.FreeEXRErrorMessage(message);
    return false;
}

bool rt_exr_matches(const void *data, size_t size)
{
    return size >= 4 && memcmp(data, "\x76\x2f\x31\x01", 4) == 0;
}

/* tinyexr allocates whatever the header claims, for every channel. */
static bool check_claims(const EXRHeader *header, size_t file_size, size_t pixels_max, struct rt_error *err)
{
    double width = (double)header->data_window.max_x - header->data_window.min_x + 1;
    double height = (double)header->data_window.max_y - header->data_window.min_y + 1;
    if (width < 1 || height < 1) {
        return rt_fail(err, RT_INVALID, "the EXR picture has no pixels");
    }
    double tile_pixels = header->tiled ? (double)header->tile_size_x * header->tile_size_y : 0;
    double value_count = RT_MAX(width * height, tile_pixels) * header->num_channels;
    if (width * height > (double)pixels_max || value_count > 4.0 * (double)pixels_max) {
        return rt_fail(err, RT_LIMIT,
                       "the EXR picture of %.0fx%.0f pixels in %d channels is over the limit of %zu pixels", width,
                       height, header->num_channels, pixels_max);
    }
    if (width * height * header->num_channels * sizeof(uint16_t) > (double)file_size * COMPRESSION_RATIO_MAX) {
        return rt_fail(err, RT_INVALID, "the EXR file is cut off: %zu bytes cannot hold %.0fx%.0f pixels", file_size,
                       width, height);
    }
    return true;
}

static bool read_header(EXRHeader *header, const void *data, size_t size, struct rt_error *err)
{
    EXRVersion version;
    if (tinyexr.ParseEXRVersionFromMemory(&version, data, size) != TINYEXR_SUCCESS) {
        return rt_fail(err, RT_INVALID, "not an EXR file");
    }
    if (version.multipart || version.non_image) {
        return rt_fail(err, RT_INVALID, "deep and multi-part EXR files are not supported; save it as one flat picture");
    }
    const char *message = NULL;
    return tinyexr.ParseEXRHeaderFromMemory(header, &version, data, size, &message) == TINYEXR_SUCCESS ||
           fail_with(err, "cannot read the EXR header (ZIP, PIZ and RLE compression are supported)", message);
}

/* -1 if the file has no such channel of floats. */
static int find_channel(const EXRHeader *header, const char *name)
{
    for (int index = 0; index < header->num_channels; index++) {
        if (strcmp(header->channels[index].name, name) == 0 && header->pixel_types[index] != TINYEXR_PIXELTYPE_UINT) {
            return index;
        }
    }
    return -1;
}

/* Finds the channels for red, green, blue and alpha, and asks for halves as floats. */
static bool choose_channels(EXRHeader *header, int sources[4], struct rt_error *err)
{
    for (int index = 0; index < header->num_channels; index++) {
        if (header->pixel_types[index] == TINYEXR_PIXELTYPE_HALF) {
            header->requested_pixel_types[index] = TINYEXR_PIXELTYPE_FLOAT;
        }
    }
    int grey = find_channel(header, header->num_channels == 1 ? header->channels[0].name : "Y");
    sources[3] = find_channel(header, "A");
    for (int part = 0; part < 3; part++) {
        int own = find_channel(header, (const char[]){"RGB"[part], 0});
        sources[part] = own >= 0 ? own : grey;
        if (sources[part] < 0) {
            return rt_fail(err, RT_INVALID, "the EXR picture has no channel %c of floats", "RGB"[part]);
        }
    }
    return true;
}

/* A tile's place comes from the file unchecked, so what falls outside the picture is dropped. */
static void interleave(struct rt_exr_pixels *out, const EXRTile *tile, int side_x, int side_y, const int sources[4])
{
    int64_t left = (int64_t)tile->offset_x * side_x, top = (int64_t)tile->offset_y * side_y;
    for (int64_t y = RT_MAX(top, 0); y < RT_MIN(top + tile->height, out->height); y++) {
        for (int64_t x = RT_MAX(left, 0); x < RT_MIN(left + tile->width, out->width); x++) {
            float *pixel = out->rgba + 4 * (y * out->width + x);
            for (int part = 0; part < 4; part++) {
                pixel[part] =
                    sources[part] < 0 ? 1 : ((float *)tile->images[sources[part]])[(y - top) * side_x + x - left];
            }
        }
    }
}

/* Not LoadEXRFromMemory, which reads integer channels as floats and trusts the places of tiles. */
static bool read_pixels(struct rt_exr_pixels *out, EXRHeader *header, const void *data, size_t size,
                        struct rt_error *err)
{
    int sources[4] = {0};
    if (!choose_channels(header, sources, err)) {
        return false;
    }
    EXRImage image = {0};
    const char *message = NULL;
    if (tinyexr.LoadEXRImageFromMemory(&image, header, data, size, &message) != TINYEXR_SUCCESS) {
        return fail_with(err, "cannot read the EXR pixels", message);
    }
    *out = (struct rt_exr_pixels){image.width, image.height,
                                  rt_alloc((size_t)image.width * image.height, 4 * sizeof(float))};
    if (image.images) {
        EXRTile whole = {.width = image.width, .height = image.height, .images = image.images};
        interleave(out, &whole, image.width, image.height, sources);
    }
    for (int index = 0; index < image.num_tiles; index++) {
        interleave(out, &image.tiles[index], header->tile_size_x, header->tile_size_y, sources);
    }
    tinyexr.FreeEXRImage(&image);
    return true;
}

/* tinyexr meets many kinds of damage with a failed assertion or a leak, so it decodes in a process of its own: this
 * program, started again under this name with a socket as its input. A bare fork could inherit a lock that another
 * thread holds, and wait for it for ever. */
static char DECODER_NAME[] = "rtfarm-exr-decoder";

/* What the decoding process gets, followed by the file. */
struct request {
    size_t size, pixels_max;
};

/* What the decoding process sends, followed on success by the pixels. */
struct verdict {
    bool ok;
    struct rt_error error;
    struct rt_exr_pixels pixels;
};

static size_t rgba_bytes(const struct rt_exr_pixels *pixels)
{
    return (size_t)pixels->width * pixels->height * 4 * sizeof(float);
}

static bool answer(int fd)
{
    struct request request;
    if (!rt_read_all(fd, &request, sizeof request)) {
        return false;
    }
    void *data = rt_alloc_bulk(request.size, 1);
    struct verdict verdict = {0};
    EXRHeader header = {0};
    verdict.ok = rt_read_all(fd, data, request.size) && load_library(&verdict.error) &&
                 read_header(&header, data, request.size, &verdict.error) &&
                 check_claims(&header, request.size, request.pixels_max, &verdict.error) &&
                 read_pixels(&verdict.pixels, &header, data, request.size, &verdict.error);
    free(data);
    bool sent = rt_write_all(fd, &verdict, sizeof verdict) &&
                rt_write_all(fd, verdict.pixels.rgba, rgba_bytes(&verdict.pixels));
    free(verdict.pixels.rgba);
    return sent;
}

/* Runs before main, so that every program that links this file can be its own decoder. */
__attribute__((constructor)) static void decode_if_started_for_it(void)
{
    if (strcmp(program_invocation_name, DECODER_NAME) == 0) {
        /* An abort here is an answer, which calls for neither a core file nor the assertion's text. */
        prctl(PR_SET_DUMPABLE, 0);
        close(STDERR_FILENO);
        _exit(!answer(STDIN_FILENO));
    }
}

/* Returns 0 or an error number. */
static int start_decoder(pid_t *child, int fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
    if (!failure) {
        failure = posix_spawn(child, "/proc/self/exe", &actions, NULL, (char *[]){DECODER_NAME, NULL}, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool ask(int fd, struct request request, const void *data, struct rt_exr_pixels *out, struct rt_error *err)
{
    struct verdict verdict;
    if (rt_write_all(fd, &request, sizeof request) && rt_write_all(fd, data, request.size) &&
        rt_read_all(fd, &verdict, sizeof verdict)) {
        if (!verdict.ok) {
            *err = verdict.error;
            return false;
        }
        verdict.pixels.rgba = rt_alloc_bulk(rgba_bytes(&verdict.pixels), 1);
        if (rt_read_all(fd, verdict.pixels.rgba, rgba_bytes(&verdict.pixels))) {
            *out = verdict.pixels;
            return true;
        }
        free(verdict.pixels.rgba);
    }
    return rt_fail(err, RT_INVALID, "cannot read the EXR file: it is damaged, or too large for the memory");
}

bool rt_exr_decode(struct rt_exr_pixels *out, const void *data, size_t size, size_t pixels_max, struct rt_error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return rt_fail_errno(err, "cannot start the EXR decoder");
    }
    pid_t child = 0;
    errno = start_decoder(&child, ends[1]);
    bool started = !errno || rt_fail_errno(err, "cannot start the EXR decoder");
    close(ends[1]);
    bool ok = started && ask(ends[0], (struct request){size, pixels_max}, data, out, err);
    close(ends[0]);
    if (started) {
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
    return ok;
}

bool rt_exr_encode(const struct rt_exr_plane *planes, uint32_t plane_count, uint32_t width, uint32_t height,
                   struct rt_buffer *out, struct rt_error *err)
{
    assert(plane_count <= RT_EXR_PLANES_MAX);
    if (!load_library(err)) {
        return false;
    }
    EXRChannelInfo channels[RT_EXR_PLANES_MAX] = {0};
    int types[RT_EXR_PLANES_MAX];
    unsigned char *images[RT_EXR_PLANES_MAX];
    for (uint32_t index = 0; index < plane_count; index++) {
        snprintf(channels[index].name, sizeof channels[index].name, "%s", planes[index].name);
        types[index] = TINYEXR_PIXELTYPE_FLOAT;
        images[index] = (unsigned char *)planes[index].values;
    }
    EXRHeader header = {
        .channels = channels,
        .num_channels = (int)plane_count,
        .pixel_types = types,
        .requested_pixel_types = types,
        .compression_type = TINYEXR_COMPRESSIONTYPE_ZIP,
    };
    EXRImage image = {.images = images, .width = (int)width, .height = (int)height, .num_channels = (int)plane_count};
    unsigned char *file = NULL;
    const char *message = NULL;
    size_t size = tinyexr.SaveEXRImageToMemory(&image, &header, &file, &message);
    if (!size) {
        return fail_with(err, "cannot encode the EXR file", message);
    }
    rt_buffer_append(out, file, size);
    free(file);
    return true;
}
