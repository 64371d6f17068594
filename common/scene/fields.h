/* common/scene/fields.h: records described field by field, so that one table serves storing, reading and checking.
 *
 * Stored rows are little-endian 32-bit words:
 *
 *     row_count, column_count, a struct rt_column for each column, then each row's columns in that order
 *
 * A field has a column only if some row differs from its default, and the first field always has one. So a new field
 * changes no stored byte until it is used, and a reader that meets a tag it does not know must refuse the rows. */
#pragma once

#include "common/base/buffer.h"

enum rt_field_type {
    RT_FIELD_UINT,      /* from min to max */
    RT_FIELD_LIMIT,     /* the same, where max is one of the stated limits */
    RT_FIELD_FLOAT,     /* each word from min to max */
    RT_FIELD_INDEX,     /* of an item of the target, or RT_NONE if that is the default */
    RT_FIELD_TRANSFORM, /* a finite struct rt_transform, whose default is the identity */
};

struct rt_field {
    uint16_t tag; /* never reused */
    uint16_t offset, word_count;
    uint8_t type;   /* enum rt_field_type */
    uint8_t target; /* of an index: its place in the counts that rt_record_check is given */
    const char *name;
    double fallback; /* of each word, where the field is absent. It never changes */
    double min, max;
};

struct rt_record_kind {
    const char *name;
    size_t bytes;
    const struct rt_field *fields;
    size_t field_count;
};

struct rt_column {
    uint16_t tag, word_count;
};

/* Touches only the described fields. */
void rt_record_set_defaults(const struct rt_record_kind *kind, void *record);
/* NULL if the kind has no such field. */
const struct rt_field *rt_record_field(const struct rt_record_kind *kind, uint32_t tag);
bool rt_field_is_default(const struct rt_field *field, const void *record);
/* Checks each field's range, but not how fields agree with each other. */
bool rt_record_check(const struct rt_record_kind *kind, const void *record, const uint32_t *target_counts,
                     struct rt_error *err);

/* Appends the records as stored rows. */
void rt_rows_encode(const struct rt_record_kind *kind, const void *records, size_t count, struct rt_buffer *out);

/* Stored rows, borrowed. */
struct rt_rows {
    const uint8_t *columns, *words; /* with no alignment */
    size_t column_count, count;
};

bool rt_rows_open(struct rt_rows *out, const void *data, size_t size, struct rt_error *err);
/* Fills rows->count records. Their ranges are not checked. */
bool rt_rows_decode(const struct rt_record_kind *kind, const struct rt_rows *rows, void *records, struct rt_error *err);
