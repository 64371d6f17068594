#include "proto/net/key.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "proto/crypto/crypto.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEY_FILE_BYTES_MAX = 65536 };
static const char ANY_VERSION[] = "rtfarm-key-v", THIS_VERSION[] = "rtfarm-key-v1:", BOM[] = "\xef\xbb\xbf";
static const char TOKEN_LABEL[] = "rtfarm status token v1";

_Static_assert((int)KEY_BYTES == HASH_BYTES, "a key is written in the same way as a hash");

bool key_generate(const char *path, struct rt_error *err)
{
    struct hash secret;
    rt_random_bytes(secret.bytes, sizeof secret.bytes);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) {
        return errno == EEXIST ? rt_fail(err, RT_IO, "%s: exists already; remove it first to replace the key", path)
                               : rt_fail_errno(err, "%s", path);
    }
    char line[sizeof THIS_VERSION + HASH_TEXT_BYTES];
    int length = snprintf(line, sizeof line, "%s%s\n", THIS_VERSION, hash_to_text(&secret).text);
    bool ok = (rt_write_all(fd, line, (size_t)length) && fsync(fd) == 0) || rt_fail_errno(err, "%s", path);
    close(fd);
    if (!ok) {
        unlink(path);
    }
    return ok;
}

static char *trim(char *line)
{
    line += strspn(line, " \t");
    for (char *end = line + strlen(line); end > line && isspace((unsigned char)end[-1]);) {
        *--end = 0;
    }
    return line;
}

static bool parse_line(struct key *out, const char *line, struct rt_error *err)
{
    if (strncasecmp(line, THIS_VERSION, strlen(THIS_VERSION)) != 0) {
        return strncasecmp(line, ANY_VERSION, strlen(ANY_VERSION)) == 0
                   ? rt_fail(err, RT_INVALID, "the key has a format that this release does not know: upgrade rtfarm")
                   : rt_fail(err, RT_INVALID, "not an rtfarm key: make one with `rtctl keygen FILE`");
    }
    struct hash secret;
    if (!hash_from_text(&secret, line + strlen(THIS_VERSION))) {
        return rt_fail(err, RT_INVALID, "the key is damaged: 64 hex digits must follow \"%s\"", THIS_VERSION);
    }
    memcpy(out->secret, secret.bytes, KEY_BYTES);
    return true;
}

static bool parse_file(struct key *out, const struct rt_buffer *file, struct rt_error *err)
{
    char *rest = (char *)file->data;
    if (strlen(rest) != file->size) {
        return rt_fail(err, RT_INVALID, "not an rtfarm key, or saved as UTF-16: it must be plain text");
    }
    rest += strncmp(rest, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0;
    bool found = false;
    while (rest) {
        const char *line = trim(strsep(&rest, "\r\n"));
        if (!*line || *line == '#') {
            continue;
        }
        if (found) {
            return rt_fail(err, RT_INVALID, "more text follows the key: a key file holds one key");
        }
        if (!parse_line(out, line, err)) {
            return false;
        }
        found = true;
    }
    return found || rt_fail(err, RT_INVALID, "holds no key: make one with `rtctl keygen FILE`");
}

bool key_load(struct key *out, const char *path, struct rt_error *err)
{
    struct rt_buffer file = {0};
    bool ok =
        rt_read_file(&file, path, KEY_FILE_BYTES_MAX, err) && (parse_file(out, &file, err) || rt_wrap(err, "%s", path));
    rt_buffer_release(&file);
    struct stat status;
    if (ok && stat(path, &status) == 0 && status.st_mode & S_IROTH) {
        rt_log_warning("%s: every user of this machine may read the key; run chmod 600 on it", path);
    }
    return ok;
}

void key_token(const struct key *key, char out[KEY_TOKEN_BYTES])
{
    struct hash token;
    if (!crypto_library()->hmac_sha256(key->secret, KEY_BYTES, TOKEN_LABEL, token.bytes)) {
        rt_out_of_memory(HASH_BYTES);
    }
    memcpy(out, hash_to_text(&token).text, KEY_TOKEN_BYTES);
}
