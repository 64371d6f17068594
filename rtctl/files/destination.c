#include "rtctl/files/destination.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const format_names[] = {"png", "bmp", "ppm", "exr", "hdr", "pfm", NULL};

static int find_extension(const char *path, const char *const *names)
{
    const char *extension = rt_path_extension(path);
    for (int index = 0; *extension && names[index]; index++) {
        if (strcasecmp(extension + 1, names[index]) == 0) {
            return index;
        }
    }
    return -1;
}

int format_of_name(const char *name)
{
    return find_extension(name, format_names);
}

static bool ends_in_word(const char *text, size_t length, const char *word)
{
    size_t start = length - strlen(word);
    return length >= strlen(word) && strncasecmp(text + start, word, strlen(word)) == 0 &&
           (start == 0 || strchr("/ ._-0123456789", text[start - 1]));
}

char *draft_path(const char *path)
{
    const char *extension = rt_path_extension(path);
    size_t stem_length = (size_t)(extension - path);
    struct stat status;
    bool stays =
        ends_in_word(path, stem_length, &DRAFT_SUFFIX[1]) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
    return rt_format("%.*s%s%s", (int)stem_length, path, stays ? "" : DRAFT_SUFFIX, extension);
}

bool destination_init(struct destination *destination, const char *typed, bool is_for_draft, struct rt_error *err)
{
    static const char *const foreign_names[] = {"jpg", "jpeg", "tif", "tiff", "tga",
                                                "gif", "webp", "mp4", "webm", NULL};
    typed = typed ? typed : ".";
    struct stat status = {0};
    bool exists = stat(typed, &status) == 0, is_folder = exists && S_ISDIR(status.st_mode);
    bool is_descriptor = strcmp(typed, "/dev/stdout") == 0 || strncmp(typed, "/dev/fd/", 8) == 0;
    int format = is_folder ? -1 : format_of_name(typed);
    bool names_file = format >= 0 || is_descriptor || (exists && !is_folder && !S_ISREG(status.st_mode));
    *destination = (struct destination){.typed = is_for_draft && format >= 0 ? draft_path(typed) : rt_strdup(typed),
                                        .folder = names_file ? rt_path_folder(typed) : rt_strdup(typed),
                                        .names_file = names_file,
                                        .format = format,
                                        .is_for_draft = is_for_draft,
                                        .takes_only = names_file && format < 0};
    return is_folder || find_extension(typed, foreign_names) < 0 ||
           rt_fail(err, RT_INVALID,
                   "-o %s: images are .png, .bmp, .ppm, .exr, .hdr or .pfm, and --video names a video; for a folder, "
                   "add a slash",
                   typed);
}

void destination_release(struct destination *destination)
{
    free(destination->typed);
    free(destination->folder);
    *destination = (struct destination){0};
}

bool destination_fit(struct destination *destination, size_t frame_count, size_t image_count, const char *first_name,
                     struct rt_error *err)
{
    if (!destination->names_file) {
        return true;
    }
    const char *typed = destination->typed;
    destination->takes_only = image_count == 1;
    bool leads_frame = frame_count == 1 && destination->format >= 0 && !strcmp(rt_path_last_part(typed), first_name);
    if (image_count > 1 && !leads_frame) {
        return rt_fail(err, RT_INVALID, "-o %s names one file, but there are several images; for a folder, add a slash",
                       typed);
    }
    return destination->format < 0 || destination->format == format_of_name(first_name) ||
           rt_fail(err, RT_INVALID, "-o %s: the image is %s, which is of another format", typed, first_name);
}

bool destination_prepare(const struct destination *destination, struct rt_error *err)
{
    const char *folder = destination->folder;
    struct stat status;
    if (destination->takes_only && lstat(destination->typed, &status) == 0 && !S_ISREG(status.st_mode)) {
        return true; /* Nothing is made in the folder of a link, pipe or device. */
    }
    return rt_make_folder(folder, 0777, err) &&
           (access(folder, W_OK | X_OK) == 0 || rt_fail_errno(err, "%s: cannot write to this folder", folder));
}

char *destination_path(const struct destination *destination, const char *name)
{
    const char *folder = destination->folder;
    if (destination->takes_only) {
        return rt_strdup(destination->typed);
    }
    return strcmp(folder, ".") == 0 ? rt_strdup(name)
                                    : rt_format("%s%s%s", folder, *rt_path_last_part(folder) ? "/" : "", name);
}
