#include "common/import/blend/header.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

/* Enough for the first block of a Zstandard frame. */
enum { HEAD_BYTES = 2 * ZSTD_BLOCKSIZE_MAX, HEADER_BYTES = 17 };

static bool read_head(struct rt_buffer *head, const char *path, struct rt_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        return rt_fail_errno(err, "%s", path);
    }
    struct stat status;
    bool ok =
        (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) || rt_fail(err, RT_INVALID, "%s: is not a file", path);
    size_t size = ok ? (size_t)RT_MIN(status.st_size, HEAD_BYTES) : 0;
    ok = ok && (rt_read_all(fd, rt_buffer_extend(head, size), size) || rt_fail_errno(err, "%s", path));
    close(fd);
    return ok;
}

static void unpack_header(char header[HEADER_BYTES], const struct rt_buffer *head)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_outBuffer out = {header, HEADER_BYTES, 0};
    if (!context || ZSTD_isError(ZSTD_decompressStream(context, &out, &(ZSTD_inBuffer){head->data, head->size, 0}))) {
        memcpy(header, head->data, RT_MIN(head->size, HEADER_BYTES));
    }
    ZSTD_freeDCtx(context);
}

/* BLENDER-v402, or from 5.0 on BLENDER17-01v0500. */
static bool parse_header(const char *header, unsigned *version)
{
    static const char MAGIC[] = "BLENDER";
    const char *rest = header + strlen(MAGIC);
    bool is_long = isdigit((unsigned char)*rest);
    char digits[5] = {0};
    memcpy(digits, rest + (is_long ? 6 : 2), is_long ? 4 : 3);
    *version = (unsigned)strtoul(digits, NULL, 10);
    return strncmp(header, MAGIC, strlen(MAGIC)) == 0;
}

bool rt_blend_read_version(const char *path, unsigned *version, struct rt_error *err)
{
    static const uint8_t GZIP[] = {0x1f, 0x8b};
    struct rt_buffer head = {0};
    char header[HEADER_BYTES] = {0};
    *version = 0;
    bool ok = read_head(&head, path, err);
    bool is_gzip = ok && head.size >= sizeof GZIP && memcmp(head.data, GZIP, sizeof GZIP) == 0;
    if (ok && !head.size) {
        ok = rt_fail(err, RT_INVALID, "%s: is empty", path);
    } else if (ok && !is_gzip) {
        unpack_header(header, &head);
        ok = parse_header(header, version) || rt_fail(err, RT_INVALID, "%s: is not a .blend file", path);
    }
    rt_buffer_release(&head);
    return ok;
}
