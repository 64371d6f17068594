/* common/import/ply/cursor.h: the numbers of a PLY file, one after the other, and errors that say where. */
#pragma once

#include "common/import/ply/header.h"
#include "common/import/text/number.h"

#include <endian.h>
#include <string.h>

struct ply_cursor {
    const struct ply_header *header;
    const char *start, *at, *end;    /* at moves through binary data */
    struct rt_number_stream numbers; /* of text */
    const struct ply_element *element;
    uint64_t row;
    struct rt_error *err;
};

/* These return false. The first puts the line and the row in front of the error. Rows count from 0, as indices do. */
bool ply_locate(struct ply_cursor *cursor);
bool ply_fail_cut_off(struct ply_cursor *cursor);
bool ply_fail_word(struct ply_cursor *cursor);
/* Numbers left over in a text mean that the rows were not as the header said, and so were misread. */
bool ply_check_nothing_is_left(struct ply_cursor *cursor);

static inline double ply_decode(const char *bytes, enum ply_type type, bool is_big_endian)
{
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } number;
    switch (ply_type_bytes(type)) {
    case 1:
        return type == PLY_INT8 ? (double)(int8_t)*bytes : (double)(uint8_t)*bytes;
    case 2:
        memcpy(&number, bytes, 2);
        number.u16 = is_big_endian ? be16toh(number.u16) : le16toh(number.u16);
        return type == PLY_INT16 ? (double)(int16_t)number.u16 : number.u16;
    case 4:
        memcpy(&number, bytes, 4);
        number.u32 = is_big_endian ? be32toh(number.u32) : le32toh(number.u32);
        return type == PLY_FLOAT32 ? number.f32 : type == PLY_INT32 ? (double)(int32_t)number.u32 : (double)number.u32;
    default:
        memcpy(&number, bytes, 8);
        number.u64 = is_big_endian ? be64toh(number.u64) : le64toh(number.u64);
        return type == PLY_FLOAT64 ? number.f64 : type == PLY_INT64 ? (double)(int64_t)number.u64 : (double)number.u64;
    }
}

static inline bool ply_read_value(struct ply_cursor *cursor, enum ply_type type, double *value)
{
    *value = 0;
    if (cursor->header->encoding == PLY_TEXT) {
        if (!rt_number_stream_next(&cursor->numbers, value)) {
            return ply_fail_cut_off(cursor);
        }
        return !isnan(*value) || ply_fail_word(cursor);
    }
    if ((size_t)(cursor->end - cursor->at) < ply_type_bytes(type)) {
        return ply_fail_cut_off(cursor);
    }
    *value = ply_decode(cursor->at, type, cursor->header->encoding == PLY_BIG_ENDIAN);
    cursor->at += ply_type_bytes(type);
    return true;
}
