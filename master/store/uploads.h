/* master/store/uploads.h: the files that came over HTTP, and the jobs that were made from them.
 *
 * An upload is a list of paths, named by its hash. Their contents lie in uploads/, each once, under its SHA-256, with
 * ".part" after it until it is whole. They are a cache: no job needs them, so any may go to make room. */
#pragma once

#include "master/store/store.h"

struct upload_file {
    char *path; /* owned */
    struct blob_ref content;
};

struct upload_list {
    struct hash id;
    struct upload_file *files; /* in the order of their paths */
    size_t count, capacity;
    uint64_t list_bytes; /* what its files and folders cost, besides their contents */
};

void upload_list_add(struct upload_list *list, const char *path, struct blob_ref content);
void upload_list_release(struct upload_list *list);

/* Paths, for any thread. The caller frees them. */
char *store_upload_path(const struct store *store, const struct hash *hash);
char *store_upload_part_path(const struct store *store, const struct hash *hash);
/* A new name for a reader's folder, which the next start deletes if it is still there. */
char *store_new_reader_folder(const struct store *store);
/* Any thread. Follows no link. */
void store_delete_reader_folder(const char *folder);
void store_delete_reader_folders(const struct store *store);

/* Each of these three counts as a use of the upload. */

/* Makes room by dropping uploads that were last used before that time, oldest first. If that is not enough it drops
 * none, and fails with RT_NO_MEMORY. */
bool store_add_upload(struct store *store, const struct upload_list *list, uint64_t bytes_max, uint64_t idle_before_ms,
                      struct rt_error *err);
bool store_read_upload(struct store *store, const struct hash *id, struct upload_list *out, struct rt_error *err);
/* The size of a content that some upload lists. */
bool store_find_upload_content(struct store *store, struct blob_ref *content, struct rt_error *err);

/* Drops the uploads that were last used before that time and that no job was made from. Their files go to the trash. */
void store_sweep_uploads(struct store *store, uint64_t idle_before_ms);

/* The id is 0 if no job has the token. */
bool store_find_job_by_token(struct store *store, const char *token, uint64_t *job_id, struct rt_error *err);
/* The description that the job was submitted with, or an empty object; with "upload", which is null once it is gone. */
cJSON *store_report_source(struct store *store, uint64_t job_id, struct rt_error *err);
