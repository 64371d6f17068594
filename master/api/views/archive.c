/* Each file is read twice. The first reading gives the checksum that its header needs, and shows that it is still the
 * image that was made, before any of it is sent. */
#include "master/api/views/archive.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "master/api/views/zip.h"
#include "master/frames/frame.h"
#include "master/store/json.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 20, LOOKUPS_PER_TASK = 1000 };

struct member {
    struct zip_entry entry;
    struct hash hash;
    uint32_t frame_index;
    char name[];
};

struct archive {
    struct master *master;
    uint64_t job_id;
    uint32_t member_count;
    struct rt_list members;
    struct archive_facts facts;
    uint64_t listings_offset, listings_size;
    archive_on_opened *on_opened;
    archive_on_piece *on_piece;
    void *context;
    bool ok;
    struct rt_error err;

    struct rt_buffer piece;
    size_t sent_count, listed_count; /* of members */
    char *path;                      /* of the member that is being read; NULL between them */
    int fd;
    uint64_t left_bytes;
    struct hasher *hasher; /* during the first reading */
};

static void look_up_some(void *context)
{
    struct archive *archive = context;
    size_t end = RT_MIN(archive->members.count + LOOKUPS_PER_TASK, archive->member_count);
    while (archive->members.count < end) {
        struct image_record image;
        archive->ok = store_find_finished_image(archive->master->store, archive->job_id,
                                                (uint32_t)archive->members.count, &image, &archive->err);
        if (!archive->ok) {
            return;
        }
        struct member *member = rt_alloc(1, sizeof *member + strlen(image.name) + 1);
        memcpy(member->name, image.name, strlen(image.name));
        json_mend_text(image.name);
        member->entry =
            (struct zip_entry){member->name, strcmp(member->name, image.name) == 0, .size = image.file.size};
        member->hash = image.file.hash;
        member->frame_index = image.frame_index;
        rt_list_append(&archive->members, member);
    }
}

static int compare_members(const void *a, const void *b)
{
    const struct member *first = *(struct member *const *)a, *second = *(struct member *const *)b;
    if (first->frame_index != second->frame_index) {
        return first->frame_index < second->frame_index ? -1 : 1;
    }
    return strcmp(first->name, second->name);
}

static uint64_t take_size(struct rt_buffer *records)
{
    uint64_t size = records->size;
    rt_buffer_truncate(records, 0);
    return size;
}

static void lay_out(void *context)
{
    struct archive *archive = context;
    qsort(archive->members.items, archive->members.count, sizeof(void *), compare_members);
    for (size_t index = 0; index < archive->members.count; index++) {
        struct zip_entry *entry = &((struct member *)archive->members.items[index])->entry;
        entry->offset = archive->listings_offset;
        zip_add_header(&archive->piece, entry);
        archive->listings_offset += take_size(&archive->piece) + entry->size;
        zip_add_listing(&archive->piece, entry);
        archive->listings_size += take_size(&archive->piece);
    }
    zip_add_end(&archive->piece, archive->members.count, archive->listings_offset, archive->listings_size);
    archive->facts.size = archive->listings_offset + archive->listings_size + take_size(&archive->piece);
}

static void on_laid_out(void *context)
{
    struct archive *archive = context;
    archive->on_opened(archive->context, archive, NULL);
}

static void go_on_opening(void *context)
{
    struct archive *archive = context;
    if (!archive->ok) {
        archive->on_opened(archive->context, NULL, &archive->err);
        archive_free(archive);
    } else if (archive->members.count < archive->member_count) {
        work_queue_add(archive->master->store_queue, look_up_some, go_on_opening, archive);
    } else {
        work_queue_add(archive->master->file_queue, lay_out, on_laid_out, archive);
    }
}

void archive_open(struct master *master, uint64_t job_id, archive_on_opened *on_opened, void *context)
{
    struct archive *archive = rt_alloc(1, sizeof *archive);
    *archive = (struct archive){.master = master, .job_id = job_id, .on_opened = on_opened, .context = context};
    const struct job *job = job_find_or_fail(master, job_id, &archive->err);
    if (job) {
        archive->member_count = job->record.images_done;
        archive->facts.has_all = job->record.images_done == job->record.image_count;
        archive->ok = archive->member_count > 0 ||
                      rt_fail(&archive->err, RT_REFUSED, "job %" PRIu64 " has no finished image yet", job_id);
    }
    go_on_opening(archive);
}

struct archive_facts archive_facts(const struct archive *archive)
{
    return archive->facts;
}

static bool open_member(struct archive *archive, struct member *member)
{
    struct stat status;
    archive->path = store_image_path(archive->master->store, archive->job_id, member->name);
    archive->fd = open(archive->path, O_RDONLY | O_CLOEXEC);
    if (archive->fd < 0 || fstat(archive->fd, &status) != 0) {
        return rt_fail_errno(&archive->err, "%s", archive->path);
    }
    member->entry.modified = status.st_mtime;
    archive->left_bytes = member->entry.size;
    archive->hasher = hasher_new();
    return true;
}

static void close_member(struct archive *archive)
{
    if (archive->path && archive->fd >= 0) {
        close(archive->fd);
    }
    if (archive->hasher) {
        hasher_free(archive->hasher);
    }
    free(archive->path);
    archive->path = NULL;
    archive->hasher = NULL;
}

static bool begin_second_reading(struct archive *archive, const struct member *member)
{
    struct hash actual = hasher_finish(archive->hasher);
    hasher_free(archive->hasher);
    archive->hasher = NULL;
    archive->left_bytes = member->entry.size;
    zip_add_header(&archive->piece, &member->entry);
    return (hash_equal(&actual, &member->hash) || rt_fail(&archive->err, RT_IO, "%s is damaged", archive->path)) &&
           (lseek(archive->fd, 0, SEEK_SET) == 0 || rt_fail_errno(&archive->err, "%s", archive->path));
}

/* Takes what it has read from the budget. */
static bool read_on(struct archive *archive, struct member *member, size_t *budget_bytes)
{
    size_t start = archive->piece.size, size = RT_MIN(archive->left_bytes, *budget_bytes);
    uint8_t *bytes = rt_buffer_extend(&archive->piece, size);
    if (!rt_read_all(archive->fd, bytes, size)) {
        return rt_fail_errno(&archive->err, "%s", archive->path);
    }
    archive->left_bytes -= size;
    *budget_bytes -= size;
    if (archive->hasher) {
        hasher_add(archive->hasher, bytes, size);
        member->entry.crc = libdeflate_crc32(member->entry.crc, bytes, size);
        rt_buffer_truncate(&archive->piece, start);
        return archive->left_bytes > 0 || begin_second_reading(archive, member);
    }
    if (archive->left_bytes == 0) {
        close_member(archive);
        archive->sent_count++;
    }
    return true;
}

static void make_piece(void *context)
{
    struct archive *archive = context;
    const struct rt_list *members = &archive->members;
    rt_buffer_truncate(&archive->piece, 0);
    for (size_t budget_bytes = PIECE_BYTES; archive->ok && budget_bytes > 0 && archive->sent_count < members->count;) {
        struct member *member = members->items[archive->sent_count];
        archive->ok = (archive->path || open_member(archive, member)) && read_on(archive, member, &budget_bytes);
    }
    while (archive->sent_count == members->count && archive->listed_count < members->count &&
           archive->piece.size < PIECE_BYTES) {
        zip_add_listing(&archive->piece, &((struct member *)members->items[archive->listed_count++])->entry);
    }
    if (archive->listed_count == members->count) {
        zip_add_end(&archive->piece, members->count, archive->listings_offset, archive->listings_size);
    }
}

static void on_piece_made(void *context)
{
    struct archive *archive = context;
    archive->on_piece(archive->context, archive->ok ? &archive->piece : NULL, &archive->err);
}

void archive_next_piece(struct archive *archive, archive_on_piece *on_piece, void *context)
{
    archive->on_piece = on_piece;
    archive->context = context;
    work_queue_add(archive->master->file_queue, make_piece, on_piece_made, archive);
}

void archive_free(struct archive *archive)
{
    if (archive) {
        close_member(archive);
        rt_list_free_items(&archive->members);
        rt_buffer_release(&archive->piece);
        free(archive);
    }
}
