#include "common/import/ply/cursor.h"

#include "common/import/text/text.h"

bool ply_locate(struct ply_cursor *cursor)
{
    rt_wrap(cursor->err, "%s %llu", cursor->element->name, (unsigned long long)cursor->row);
    if (cursor->header->encoding == PLY_TEXT) {
        rt_wrap(cursor->err, "line %zu", rt_text_place(cursor->start, rt_number_stream_word(&cursor->numbers)).line);
    }
    return false;
}

bool ply_fail_cut_off(struct ply_cursor *cursor)
{
    return rt_fail(cursor->err, RT_INVALID, "is cut off: it ends in %s %llu, but the header declares %llu",
                   cursor->element->name, (unsigned long long)cursor->row, (unsigned long long)cursor->element->count);
}

bool ply_fail_word(struct ply_cursor *cursor)
{
    rt_fail_number(cursor->err, rt_number_stream_word(&cursor->numbers));
    return ply_locate(cursor);
}

bool ply_check_nothing_is_left(struct ply_cursor *cursor)
{
    double value;
    if (!rt_number_stream_next(&cursor->numbers, &value) || isnan(value)) {
        return true;
    }
    return rt_fail(cursor->err, RT_INVALID, "line %zu: there are more numbers than the header declares",
                   rt_text_place(cursor->start, rt_number_stream_word(&cursor->numbers)).line);
}
