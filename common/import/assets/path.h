/* common/import/assets/path.h: finding the files that a scene names.
 *
 * A name is absolute or relative to the source's folder, and may use backslashes. Where no file has its very spelling,
 * it finds the only one that differs from it in letter case alone. What is found is noted as an input. */
#pragma once

#include "common/import/source.h"

/* The path of an existing file, which the caller frees. */
char *rt_asset_path(const struct rt_source *source, const char *name, struct rt_error *err);

struct rt_asset_search {
    const char *name;
    const char *second_folder; /* tried after the source's; may be NULL */
    /* Otherwise ever shorter ends of the name are tried too: exporters write the paths of the artist's machine. */
    bool is_exact;
};

struct rt_asset_files {
    struct rt_asset_file {
        char *path;
        uint32_t udim_tile; /* 0 for a plain name */
    } * items;
    size_t count, capacity;
};

/* One file or, where the name's last part holds <UDIM>, all the tiles in rising order. */
bool rt_asset_find(struct rt_asset_files *out, const struct rt_source *source, struct rt_asset_search search,
                   struct rt_error *err);
/* The same for a name that stands for one file. The caller frees the path. */
char *rt_asset_find_one(const struct rt_source *source, struct rt_asset_search search, struct rt_error *err);
void rt_asset_files_release(struct rt_asset_files *files);
