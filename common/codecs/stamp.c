#include "common/codecs/stamp.h"

#include "common/base/memory.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 4096, HEX_DIGITS = 32, TAIL_BYTES = sizeof RT_STAMP_COMMENT + HEX_DIGITS };

const struct rt_stamp RT_STAMP_UNFINISHED = {{[15] = 1}};

static uint64_t half_of(const struct rt_stamp *stamp, size_t index)
{
    uint64_t half;
    memcpy(&half, stamp->bytes + index * sizeof half, sizeof half);
    return be64toh(half);
}

struct rt_stamp_text rt_stamp_hex(const struct rt_stamp *stamp)
{
    struct rt_stamp_text out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64 "%016" PRIx64, half_of(stamp, 0), half_of(stamp, 1));
    return out;
}

struct rt_stamp_text rt_stamp_decimal(const struct rt_stamp *stamp)
{
    struct rt_stamp_text out;
    snprintf(out.text, sizeof out.text, "%012" PRIu64, half_of(stamp, 1) % UINT64_C(1000000000000));
    return out;
}

/* Both ends are padded with zeros, so a search may read a little past what it finds. */
struct ends {
    int fd;
    uint64_t size;
    char head[HEAD_BYTES + 64], tail[TAIL_BYTES + 1];
};

static const char *find_after(const struct ends *file, const char *mark, size_t length)
{
    const char *found = memmem(file->head, HEAD_BYTES, mark, length);
    return found ? found + length : NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A little-endian number, or 0 past the file's end. */
static uint64_t number_at(const struct ends *file, uint64_t offset, size_t size)
{
    uint64_t number = 0;
    return pread(file->fd, &number, size, (off_t)offset) == (ssize_t)size ? le64toh(number) : 0;
}

/* The text starts with the width and height. The pixels start on the line after the one that holds last_field. */
static bool raster_is_whole(const struct ends *file, const char *sides, size_t pixel_bytes, const char *last_field)
{
    char *end;
    uint64_t width = strtoul(sides, &end, 10), height = strtoul(end, &end, 10);
    const char *header_end = strchr(last_field ? last_field : end + 1, '\n');
    return header_end && (uint64_t)(header_end + 1 - file->head) + width * height * pixel_bytes == file->size;
}

static enum rt_stamp_verdict judge(const char *found, struct rt_stamp_text wanted, bool is_whole)
{
    return !found ? RT_STAMP_ABSENT : is_whole && starts_with(found, wanted.text) ? RT_STAMP_MATCHES : RT_STAMP_DIFFERS;
}

/* Attributes of any size, then the offsets of the blocks, the last of which must end with the file. */
static enum rt_stamp_verdict compare_exr(const struct ends *file, struct rt_stamp_text wanted)
{
    enum { ATTRIBUTES_MAX = 1000, LABELS_BYTES_MAX = 2 * 256 };
    static const char mark[] = RT_STAMP_NAME "\0string\0\x20\0\0";
    struct rt_stamp_text found = {""};
    uint64_t at = 8;
    for (int count = 0; count < ATTRIBUTES_MAX; count++) {
        char attribute[LABELS_BYTES_MAX + 2] = "";
        if (pread(file->fd, attribute, LABELS_BYTES_MAX, (off_t)at) <= 0 || !attribute[0]) {
            break;
        }
        if (memcmp(attribute, mark, sizeof mark) == 0) {
            memcpy(found.text, attribute + sizeof mark, HEX_DIGITS);
        }
        size_t name_size = strlen(attribute) + 1;
        at += name_size + strlen(attribute + name_size) + 1;
        at += 4 + number_at(file, at, 4);
    }
    uint64_t first_block = number_at(file, at + 1, 8), last_block = number_at(file, first_block - 8, 8);
    return judge(found.text[0] ? found.text : NULL, wanted,
                 last_block + 8 + number_at(file, last_block + 4, 4) == file->size);
}

static enum rt_stamp_verdict compare(const struct ends *file, const struct rt_stamp *wanted)
{
    static const char png_mark[] = "tEXt" RT_STAMP_NAME;
    const char *head = file->head, *comment = find_after(file, RT_STAMP_COMMENT, strlen(RT_STAMP_COMMENT));
    struct rt_stamp_text hex = rt_stamp_hex(wanted);
    if (starts_with(head, "\x89PNG")) {
        return judge(find_after(file, png_mark, sizeof png_mark), hex,
                     starts_with(file->tail + TAIL_BYTES - 8, "IEND"));
    }
    if (starts_with(head, "\x76\x2f\x31\x01")) {
        return compare_exr(file, hex);
    }
    if (starts_with(head, "BM")) {
        const char *found = starts_with(file->tail, RT_STAMP_COMMENT) ? file->tail + strlen(RT_STAMP_COMMENT) : NULL;
        return number_at(file, 2, 4) > file->size ? RT_STAMP_DIFFERS : judge(found, hex, true);
    }
    if (starts_with(head, "#?")) {
        return judge(comment, hex, comment && strtoull(comment + HEX_DIGITS, NULL, 10) == file->size);
    }
    if (starts_with(head, "P6")) {
        return judge(comment, hex, comment && raster_is_whole(file, comment + HEX_DIGITS, 3, NULL));
    }
    const char *digits = find_after(file, RT_STAMP_PFM_SCALE, strlen(RT_STAMP_PFM_SCALE));
    bool is_pfm = starts_with(head, "PF") || starts_with(head, "Pf");
    return judge(is_pfm ? digits : NULL, rt_stamp_decimal(wanted),
                 digits && raster_is_whole(file, head + 2, head[1] == 'F' ? 12 : 4, digits));
}

enum rt_stamp_verdict rt_stamp_compare(const char *path, const struct rt_stamp *wanted)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size) {
        return RT_STAMP_NO_PICTURE;
    }
    struct ends file = {open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), (uint64_t)status.st_size, "", ""};
    if (file.fd < 0) {
        return RT_STAMP_ABSENT;
    }
    bool is_read = pread(file.fd, file.head, HEAD_BYTES, 0) > 0 &&
                   pread(file.fd, file.tail, TAIL_BYTES, RT_MAX(status.st_size - (off_t)TAIL_BYTES, 0)) > 0;
    enum rt_stamp_verdict verdict = is_read ? compare(&file, wanted) : RT_STAMP_ABSENT;
    close(file.fd);
    return verdict;
}
