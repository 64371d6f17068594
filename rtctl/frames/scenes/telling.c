#include "rtctl/frames/scenes/telling.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/limits.h"
#include "common/import/text/text.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { OPENING_BYTES = 256 };
static const char JSON_MARK[] = "\"Scene\"", XML_MARK[] = "<Scene";

static bool ends_in(const char *path, const char *extension)
{
    return strcasecmp(rt_path_extension(path), extension) == 0;
}

bool has_scene_name(const char *path)
{
    return ends_in(path, ".json") || ends_in(path, ".xml") || ends_in(path, ".scn");
}

/* As nearly every scene does, which spares reading a long sequence twice. */
static bool opens_with_mark(const char *path, bool is_json)
{
    char opening[OPENING_BYTES + 1] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_read = fd >= 0 && read(fd, opening, OPENING_BYTES) > 0;
    if (fd >= 0) {
        close(fd);
    }
    const char *text = rt_skip_bom(opening);
    return is_read && (is_json ? strstr(text, JSON_MARK) == text + strspn(text, "{ \t\r\n") : !!strstr(text, XML_MARK));
}

/* So that UTF-16 shows its mark too. */
static void drop_zero_bytes(struct rt_buffer *file)
{
    size_t kept = 0;
    for (size_t index = 0; index < file->size; index++) {
        file->data[kept] = file->data[index];
        kept += file->data[index] != 0;
    }
    rt_buffer_truncate(file, kept);
}

/* Metadata may well have the word deeper down, or as a value. */
static bool is_json_of_another_kind(const char *text)
{
    cJSON *json = cJSON_Parse(text);
    bool is_miscased_scene = cJSON_HasObjectItem(cJSON_GetObjectItem(json, "Scene"), "Objects");
    bool is_other = json && !is_miscased_scene && !cJSON_IsObject(cJSON_GetObjectItemCaseSensitive(json, "Scene"));
    cJSON_Delete(json);
    return is_other;
}

/* An empty file, or one that was cut short, may have been a scene. */
static bool is_closed(const char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1])) {
        length--;
    }
    return length && strchr("}]>", text[length - 1]);
}

bool is_stray_file(const char *path)
{
    bool is_json = ends_in(path, ".json"), is_stray = false;
    struct rt_buffer file = {0};
    if (!ends_in(path, ".scn") && !opens_with_mark(path, is_json) &&
        rt_read_file(&file, path, RT_SCENE_FILE_BYTES_MAX, &(struct rt_error){0})) {
        drop_zero_bytes(&file);
        const char *text = (const char *)file.data;
        bool has_mark = is_json ? strcasestr(text, JSON_MARK) : strstr(text, XML_MARK);
        is_stray = (!has_mark && is_closed(text)) || (is_json && is_json_of_another_kind(text));
    }
    rt_buffer_release(&file);
    return is_stray;
}

char *name_pattern(const char *path)
{
    char *pattern = rt_strdup(path), *out = pattern + (rt_path_last_part(path) - path);
    for (const char *at = rt_path_last_part(path); *at; at++) {
        if (!isdigit((unsigned char)*at)) {
            *out++ = *at;
        } else if (!isdigit((unsigned char)at[1])) {
            *out++ = '#';
        }
    }
    *out = 0;
    return pattern;
}
