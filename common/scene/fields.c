#include "common/scene/fields.h"

#include "common/base/index.h"
#include "common/base/memory.h"

#include <math.h>
#include <string.h>

enum { WORD_BYTES = 4, COLUMNS_MAX = 256 };

static uint32_t word_at(const void *record, const struct rt_field *field, size_t index)
{
    uint32_t word;
    memcpy(&word, (const char *)record + field->offset + index * WORD_BYTES, WORD_BYTES);
    return word;
}

static uint32_t default_word(const struct rt_field *field, size_t index)
{
    if (field->type != RT_FIELD_FLOAT && field->type != RT_FIELD_TRANSFORM) {
        return (uint32_t)field->fallback;
    }
    float value = field->type == RT_FIELD_FLOAT ? (float)field->fallback : (float)(index % 5 == 0);
    uint32_t word;
    memcpy(&word, &value, WORD_BYTES);
    return word;
}

void rt_record_set_defaults(const struct rt_record_kind *kind, void *record)
{
    for (const struct rt_field *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        for (size_t index = 0; index < field->word_count; index++) {
            uint32_t word = default_word(field, index);
            memcpy((char *)record + field->offset + index * WORD_BYTES, &word, WORD_BYTES);
        }
    }
}

const struct rt_field *rt_record_field(const struct rt_record_kind *kind, uint32_t tag)
{
    for (size_t index = 0; index < kind->field_count; index++) {
        if (kind->fields[index].tag == tag) {
            return &kind->fields[index];
        }
    }
    return NULL;
}

bool rt_field_is_default(const struct rt_field *field, const void *record)
{
    for (size_t index = 0; index < field->word_count; index++) {
        if (word_at(record, field, index) != default_word(field, index)) {
            return false;
        }
    }
    return true;
}

static bool check_float(const struct rt_field *field, uint32_t word, struct rt_error *err)
{
    float value;
    memcpy(&value, &word, WORD_BYTES);
    if (value >= field->min && value <= field->max) {
        return true;
    }
    if (!isfinite(value)) {
        return rt_fail(err, RT_INVALID, "its %s is too large or not finite", field->name);
    }
    return rt_fail(err, RT_INVALID, "its %s is %g, but must be at %s %g", field->name, value,
                   value < field->min ? "least" : "most", value < field->min ? field->min : field->max);
}

static bool check_word(const struct rt_field *field, uint32_t word, const uint32_t *target_counts, struct rt_error *err)
{
    switch ((enum rt_field_type)field->type) {
    case RT_FIELD_FLOAT:
    case RT_FIELD_TRANSFORM:
        return check_float(field, word, err);
    case RT_FIELD_INDEX:
        return word < target_counts[field->target] || (word == RT_NONE && field->fallback == RT_NONE) ||
               rt_fail(err, RT_INVALID, "its %s does not exist", field->name);
    case RT_FIELD_LIMIT:
        if (word > field->max) {
            return rt_fail(err, RT_LIMIT, "%u %s is over the limit of %.0f", word, field->name, field->max);
        }
        return word >= field->min || rt_fail(err, RT_INVALID, "it has no %s", field->name);
    case RT_FIELD_UINT:
        break;
    }
    return (word >= field->min && word <= field->max) ||
           rt_fail(err, RT_INVALID, "its %s is %u, but this release knows only %.0f to %.0f", field->name, word,
                   field->min, field->max);
}

bool rt_record_check(const struct rt_record_kind *kind, const void *record, const uint32_t *target_counts,
                     struct rt_error *err)
{
    for (const struct rt_field *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        for (size_t index = 0; index < field->word_count; index++) {
            if (!check_word(field, word_at(record, field, index), target_counts, err)) {
                return false;
            }
        }
    }
    return true;
}

static bool is_used(const struct rt_record_kind *kind, const struct rt_field *field, const char *records, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        if (!rt_field_is_default(field, records + row * kind->bytes)) {
            return true;
        }
    }
    return false;
}

void rt_rows_encode(const struct rt_record_kind *kind, const void *records, size_t count, struct rt_buffer *out)
{
    const struct rt_field *used[COLUMNS_MAX];
    uint32_t used_count = 0;
    size_t row_bytes = 0;
    for (size_t index = 0; index < kind->field_count; index++) {
        if (index == 0 || is_used(kind, &kind->fields[index], records, count)) {
            used[used_count++] = &kind->fields[index];
            row_bytes += (size_t)kind->fields[index].word_count * WORD_BYTES;
        }
    }
    rt_buffer_append(out, (uint32_t[]){(uint32_t)count, used_count}, 2 * sizeof(uint32_t));
    for (size_t column = 0; column < used_count; column++) {
        rt_buffer_append(out, &(struct rt_column){used[column]->tag, used[column]->word_count}, WORD_BYTES);
    }
    uint8_t *at = rt_buffer_extend(out, count * row_bytes);
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column < used_count; column++) {
            at = mempcpy(at, (const char *)records + row * kind->bytes + used[column]->offset,
                         (size_t)used[column]->word_count * WORD_BYTES);
        }
    }
}

static struct rt_column column_at(const struct rt_rows *rows, size_t index)
{
    struct rt_column column;
    memcpy(&column, rows->columns + index * sizeof column, sizeof column);
    return column;
}

bool rt_rows_open(struct rt_rows *out, const void *data, size_t size, struct rt_error *err)
{
    uint32_t counts[2] = {0};
    if (size >= sizeof counts) {
        memcpy(counts, data, sizeof counts);
    }
    size_t header_bytes = sizeof counts + (size_t)counts[1] * sizeof(struct rt_column), row_bytes = 0;
    if (counts[1] <= COLUMNS_MAX && header_bytes <= size) {
        const uint8_t *bytes = data;
        *out = (struct rt_rows){bytes + sizeof counts, bytes + header_bytes, counts[1], counts[0]};
        for (size_t index = 0; index < out->column_count; index++) {
            row_bytes += (size_t)column_at(out, index).word_count * WORD_BYTES;
        }
    }
    return (row_bytes && counts[0] * row_bytes == size - header_bytes) ||
           rt_fail(err, RT_PROTOCOL, "a part does not hold whole records");
}

bool rt_rows_decode(const struct rt_record_kind *kind, const struct rt_rows *rows, void *records, struct rt_error *err)
{
    const struct rt_field *fields[COLUMNS_MAX];
    for (size_t index = 0; index < rows->column_count; index++) {
        struct rt_column column = column_at(rows, index);
        fields[index] = rt_record_field(kind, column.tag);
        if (!fields[index] || fields[index]->word_count != column.word_count) {
            return rt_fail(err, RT_PROTOCOL, "%s field %u is unknown to rtfarm %s: upgrade it", kind->name, column.tag,
                           RTFARM_VERSION);
        }
    }
    if (rows->count) {
        rt_record_set_defaults(kind, records);
    }
    const uint8_t *at = rows->words;
    for (size_t row = 0; row < rows->count; row++) {
        char *record = (char *)records + row * kind->bytes;
        if (row) {
            memcpy(record, records, kind->bytes);
        }
        for (size_t index = 0; index < rows->column_count; index++) {
            size_t bytes = (size_t)fields[index]->word_count * WORD_BYTES;
            memcpy(record + fields[index]->offset, at, bytes);
            at += bytes;
        }
    }
    return true;
}
