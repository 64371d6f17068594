#include "tests/unit/common/import/reading.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct rt_scene scene;
static char warnings[8192];

static char *with_double_quotes(const char *text)
{
    char *copy = rt_strdup(text);
    for (char *at = copy; (at = strchr(at, '\''));) {
        *at = '"';
    }
    return copy;
}

struct rt_scene *try_reading(const char *path, const char *text, struct rt_import_options options, struct rt_error *err)
{
    int capture = memfd_create("warnings", 0), terminal = dup(STDERR_FILENO);
    dup2(capture, STDERR_FILENO);
    char *copy = with_double_quotes(text);
    struct rt_importer *importer = rt_importer_new(NULL);
    rt_importer_set_options(importer, options);
    rt_scene_release(&scene);
    bool ok = rt_import_text(importer, &scene, path, copy, strlen(copy), err);
    rt_importer_free(importer);
    free(copy);
    dup2(terminal, STDERR_FILENO);
    ssize_t length = pread(capture, warnings, sizeof warnings - 1, 0);
    warnings[RT_MAX(length, 0)] = 0;
    close(terminal);
    close(capture);
    return ok ? &scene : NULL;
}

const struct rt_scene *read_scene(const char *path, const char *text)
{
    struct rt_error err;
    if (!try_reading(path, text, (struct rt_import_options){0}, &err)) {
        fail_msg("%s", err.message);
    }
    return &scene;
}

const char *last_warnings(void)
{
    return warnings;
}

void assert_refused(const char *path, const char *text, enum rt_code code, const char *part)
{
    struct rt_error err = {0};
    if (try_reading(path, text, (struct rt_import_options){0}, &err)) {
        fail_msg("was read, where \"%s\" was expected", part);
    }
    assert_contains(err.message, part);
    assert_ptr_equal(strstr(err.message, path), err.message);
    assert_int_equal(err.code, code);
    assert_string_equal(warnings, "");
}

void write_text(const char *path, const char *text)
{
    char *copy = with_double_quotes(text);
    struct rt_error err;
    assert_true(rt_write_file(path, copy, strlen(copy), RT_WRITE_FAST, &err));
    free(copy);
}
