/* common/codecs/stamp.h: the fingerprint in an image file, which tells what it is a picture of.
 *
 * Each format holds it where other programs pass over it:
 *   PNG  a tEXt chunk after the header, with the keyword rtfarmFingerprint and 32 hex digits
 *   EXR  a string attribute of that name
 *   PPM  a comment: "# rtfarmFingerprint HEX"
 *   HDR  the same comment, and the file's size in 12 digits
 *   BMP  the same line, after the pixels
 *   PFM  has no comments, so 12 decimal digits of it follow the scale, too far down to change its value in a double.
 *        ffmpeg reads no longer number */
#pragma once

#include <stdint.h>

#define RT_STAMP_NAME "rtfarmFingerprint"
#define RT_STAMP_COMMENT "# " RT_STAMP_NAME " "
#define RT_STAMP_PFM_SCALE "-1.0000000000000000"

struct rt_stamp {
    uint8_t bytes[16];
};

/* Of a picture that lacks some of its pixels. It matches no frame. */
extern const struct rt_stamp RT_STAMP_UNFINISHED;

struct rt_stamp_text {
    char text[33];
};

struct rt_stamp_text rt_stamp_hex(const struct rt_stamp *stamp);
struct rt_stamp_text rt_stamp_decimal(const struct rt_stamp *stamp);

enum rt_stamp_verdict {
    RT_STAMP_NO_PICTURE, /* missing, empty, or a pipe or device */
    RT_STAMP_ABSENT,
    RT_STAMP_DIFFERS, /* or the file is cut short */
    RT_STAMP_MATCHES,
};

/* Reads only the two ends of the file. */
enum rt_stamp_verdict rt_stamp_compare(const char *path, const struct rt_stamp *wanted);
