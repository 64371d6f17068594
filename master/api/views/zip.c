#include "master/api/views/zip.h"

#include "common/base/memory.h"

#include <endian.h>
#include <string.h>
#include <sys/stat.h>

enum {
    VERSION_PLAIN = 10,
    VERSION_ZIP64 = 45,
    MADE_ON_UNIX = 3 << 8,
    FLAG_UTF8 = 1 << 11,
    EXTRA_ZIP64 = 1,
    DOS_FIRST_YEAR = 80, /* as in struct tm */
};

/* A value that does not fit becomes all ones, which sends a reader to the ZIP64 record. */
static void put(struct rt_buffer *out, uint64_t value, size_t size)
{
    uint64_t little = htole64(RT_MIN(value, UINT64_MAX >> (64 - 8 * size)));
    rt_buffer_append(out, &little, size);
}

static void put_dos_time(struct rt_buffer *out, time_t time)
{
    struct tm local;
    if (!localtime_r(&time, &local) || local.tm_year < DOS_FIRST_YEAR) {
        local = (struct tm){.tm_year = DOS_FIRST_YEAR, .tm_mday = 1};
    }
    put(out, local.tm_hour << 11 | local.tm_min << 5 | local.tm_sec / 2, 2);
    put(out, (local.tm_year - DOS_FIRST_YEAR) << 9 | (local.tm_mon + 1) << 5 | local.tm_mday, 2);
}

/* What a header and a listing share. A wide record has its sizes in the extra field. */
static void put_description(struct rt_buffer *out, const struct zip_entry *entry, size_t wide_count)
{
    put(out, RT_MAX(entry->size, entry->offset) >= UINT32_MAX ? VERSION_ZIP64 : VERSION_PLAIN, 2);
    put(out, entry->name_is_utf8 ? FLAG_UTF8 : 0, 2);
    put(out, 0, 2); /* stored as it is */
    put_dos_time(out, entry->modified);
    put(out, entry->crc, 4);
    put(out, wide_count ? UINT32_MAX : entry->size, 4);
    put(out, wide_count ? UINT32_MAX : entry->size, 4);
    put(out, strlen(entry->name), 2);
    put(out, wide_count ? 4 + 8 * wide_count : 0, 2);
}

static void put_name_and_extra(struct rt_buffer *out, const struct zip_entry *entry, size_t wide_count)
{
    const uint64_t wide[] = {entry->size, entry->size, entry->offset};
    rt_buffer_append(out, entry->name, strlen(entry->name));
    if (wide_count) {
        put(out, EXTRA_ZIP64, 2);
        put(out, 8 * wide_count, 2);
    }
    for (size_t index = 0; index < wide_count; index++) {
        put(out, wide[index], 8);
    }
}

void zip_add_header(struct rt_buffer *out, const struct zip_entry *entry)
{
    size_t wide_count = entry->size >= UINT32_MAX ? 2 : 0;
    rt_buffer_append(out, "PK\3\4", 4);
    put_description(out, entry, wide_count);
    put_name_and_extra(out, entry, wide_count);
}

void zip_add_listing(struct rt_buffer *out, const struct zip_entry *entry)
{
    size_t wide_count = RT_MAX(entry->size, entry->offset) >= UINT32_MAX ? 3 : 0;
    rt_buffer_append(out, "PK\1\2", 4);
    put(out, MADE_ON_UNIX | VERSION_ZIP64, 2);
    put_description(out, entry, wide_count);
    put(out, 0, 6); /* no comment, the first disk, not text */
    put(out, (uint64_t)(S_IFREG | 0644) << 16, 4);
    put(out, wide_count ? UINT32_MAX : entry->offset, 4);
    put_name_and_extra(out, entry, wide_count);
}

static void put_directory(struct rt_buffer *out, uint64_t entry_count, uint64_t offset, uint64_t size, bool is_wide)
{
    put(out, 0, is_wide ? 8 : 4); /* one disk */
    put(out, entry_count, is_wide ? 8 : 2);
    put(out, entry_count, is_wide ? 8 : 2);
    put(out, size, is_wide ? 8 : 4);
    put(out, offset, is_wide ? 8 : 4);
}

void zip_add_end(struct rt_buffer *out, uint64_t entry_count, uint64_t listings_offset, uint64_t listings_size)
{
    if (entry_count >= UINT16_MAX || listings_offset + listings_size >= UINT32_MAX) {
        rt_buffer_append(out, "PK\6\6", 4);
        put(out, 44, 8); /* the rest of this record */
        put(out, MADE_ON_UNIX | VERSION_ZIP64, 2);
        put(out, VERSION_ZIP64, 2);
        put_directory(out, entry_count, listings_offset, listings_size, true);
        rt_buffer_append(out, "PK\6\7", 4);
        put(out, 0, 4);
        put(out, listings_offset + listings_size, 8);
        put(out, 1, 4); /* disks in all */
    }
    rt_buffer_append(out, "PK\5\6", 4);
    put_directory(out, entry_count, listings_offset, listings_size, false);
    put(out, 0, 2); /* no comment */
}
