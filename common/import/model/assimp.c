#include "common/import/model/assimp.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/model/files.h"
#include "common/import/model/text.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct {
    pthread_mutex_t lock; /* held over each import, as assimp keeps its last error in a global */
    void *handle;
    __typeof__(aiImportFileEx) *import;
    __typeof__(aiReleaseImport) *release;
    __typeof__(aiGetErrorString) *error;
    __typeof__(aiGetMaterialFloatArray) *floats;
    __typeof__(aiGetMaterialString) *string;
} library = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool load_library(struct rt_error *err)
{
    if (library.handle) {
        return true;
    }
    void *handle = dlopen(RTFARM_ASSIMP_SONAME, RTLD_LAZY | RTLD_LOCAL);
    if (!handle || !(library.import = dlsym(handle, "aiImportFileEx")) ||
        !(library.release = dlsym(handle, "aiReleaseImport")) || !(library.error = dlsym(handle, "aiGetErrorString")) ||
        !(library.floats = dlsym(handle, "aiGetMaterialFloatArray")) ||
        !(library.string = dlsym(handle, "aiGetMaterialString"))) {
        return rt_fail(err, RT_NOT_FOUND, "this format needs the assimp library (on Debian, libassimp5): %s",
                       dlerror());
    }
    library.handle = handle;
    return true;
}

/* assimp sees no real file: it is served the tidied bytes from memory. */
struct folder {
    struct model_reader *reader;
    const char *main_name;
    const struct rt_buffer *main_content;
    char *side_name; /* the last other file that was read; assimp opens each several times in a row */
    struct rt_buffer side_content;
    unsigned side_open_count;
    struct rt_error missing, broken; /* the first of each; code 0 for none */
};

struct stream {
    struct aiFile file;
    const struct rt_buffer *content;
    size_t offset;
};

static size_t on_read(struct aiFile *file, char *out, size_t item_bytes, size_t count)
{
    struct stream *stream = (struct stream *)file;
    count = item_bytes ? RT_MIN(count, (stream->content->size - stream->offset) / item_bytes) : 0;
    if (count) {
        memcpy(out, stream->content->data + stream->offset, count * item_bytes);
    }
    stream->offset += count * item_bytes;
    return count;
}

static size_t on_tell(struct aiFile *file)
{
    return ((struct stream *)file)->offset;
}

static size_t on_size(struct aiFile *file)
{
    return ((struct stream *)file)->content->size;
}

static enum aiReturn on_seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    size_t target = offset + (origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? on_tell(file) : on_size(file));
    if (target > on_size(file)) {
        return aiReturn_FAILURE;
    }
    ((struct stream *)file)->offset = target;
    return aiReturn_SUCCESS;
}

static bool keep_first(struct rt_error *first, const struct rt_error *latest)
{
    if (!first->code) {
        *first = *latest;
    }
    return false;
}

static bool read_side_file(struct folder *folder, const char *name)
{
    struct model_reader *reader = folder->reader;
    struct rt_error err = {0};
    char *path = model_find_file(reader, name, &err);
    if (!path) {
        return keep_first(&folder->missing, &err);
    }
    bool ok = rt_read_file(&folder->side_content, path, MODEL_FILE_BYTES_MAX, &err) &&
              (reader->format != MODEL_OBJ || text_tidy_mtl(reader, &folder->side_content, &err) ||
               rt_wrap(&err, "%s", path));
    free(folder->side_name);
    folder->side_name = ok ? rt_strdup(name) : NULL;
    if (reader->format == MODEL_OBJ) {
        free(reader->library_path);
        reader->library_path = rt_strdup(path);
    }
    free(path);
    return ok || keep_first(&folder->broken, &err);
}

static struct aiFile *on_open(struct aiFileIO *io, const char *name, const char *mode)
{
    (void)mode;
    struct folder *folder = (struct folder *)io->UserData;
    bool is_main = strcmp(name, folder->main_name) == 0;
    bool is_held = is_main || (folder->side_name && strcmp(name, folder->side_name) == 0);
    if (!is_held && (folder->side_open_count || !read_side_file(folder, name))) {
        return NULL;
    }
    folder->side_open_count += !is_main;
    struct stream *stream = rt_alloc(1, sizeof *stream);
    stream->file =
        (struct aiFile){.ReadProc = on_read, .TellProc = on_tell, .FileSizeProc = on_size, .SeekProc = on_seek};
    stream->content = is_main ? folder->main_content : &folder->side_content;
    return &stream->file;
}

static void on_close(struct aiFileIO *io, struct aiFile *file)
{
    struct folder *folder = (struct folder *)io->UserData;
    folder->side_open_count -= ((struct stream *)file)->content == &folder->side_content;
    free(file);
}

static bool import(struct folder *folder, struct rt_error *err)
{
    struct model_reader *reader = folder->reader;
    struct aiFileIO io = {.OpenProc = on_open, .CloseProc = on_close, .UserData = (aiUserData)folder};
    reader->source = library.import(folder->main_name, aiProcess_Triangulate, &io);
    if (folder->broken.code) {
        *err = folder->broken;
        return false;
    }
    if (!reader->source) {
        return rt_fail(err, RT_INVALID, "%.400s", library.error());
    }
    if (folder->missing.code && reader->format == MODEL_OBJ) {
        model_warn(reader, "mtllib: %s; its materials are plain grey", folder->missing.message);
    }
    return true;
}

bool assimp_parse(struct model_reader *reader, const struct rt_buffer *content, struct rt_error *err)
{
    /* The name picks assimp's reader, and is such that no model would name a file so. */
    static const char *const names[] = {
        [MODEL_GLTF] = "<model>.gltf", [MODEL_OBJ] = "<model>.obj", [MODEL_STL] = "<model>.stl"};
    struct folder folder = {.reader = reader,
                            .main_name = reader->gltf.has_binary_chunk ? "<model>.glb" : names[reader->format],
                            .main_content = content};
    pthread_mutex_lock(&library.lock);
    bool ok = load_library(err) && import(&folder, err);
    pthread_mutex_unlock(&library.lock);
    free(folder.side_name);
    rt_buffer_release(&folder.side_content);
    return ok;
}

void assimp_release(const struct aiScene *source)
{
    if (source) {
        library.release(source);
    }
}

static bool get_floats(const struct aiMaterial *material, const char *key, unsigned type, unsigned index, float *out,
                       unsigned count)
{
    unsigned found_count = count;
    bool ok = library.floats(material, key, type, index, out, &found_count) == aiReturn_SUCCESS && found_count == count;
    for (unsigned at = 0; ok && at < count; at++) {
        ok = isfinite(out[at]);
    }
    return ok;
}

float assimp_number(const struct aiMaterial *material, const char *key, unsigned type, unsigned index, float fallback)
{
    float value = 0;
    return get_floats(material, key, type, index, &value, 1) ? value : fallback;
}

struct rt_vec3 assimp_color(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                            struct rt_vec3 fallback)
{
    float rgb[3];
    return get_floats(material, key, type, index, rgb, 3)
               ? rt_vec3(fmaxf(rgb[0], 0), fmaxf(rgb[1], 0), fmaxf(rgb[2], 0))
               : fallback;
}

struct aiString assimp_text(const struct aiMaterial *material, const char *key, unsigned type, unsigned index)
{
    struct aiString text = {0};
    library.string(material, key, type, index, &text);
    return text;
}
