#include "rtctl/farm/download.h"

#include "rtctl/farm/client.h"
#include "rtctl/files/images.h"
#include "rtctl/terminal/text.h"

bool download_add(struct download *download, const struct message *message, struct rt_error *err)
{
    if (message->kind == MESSAGE_FILE && !download->begun) {
        download->file = message->file;
        download->begun = true;
        return true;
    }
    if (message->kind != MESSAGE_CHUNK || !download->begun ||
        message->chunk.size > download->file.size - download->bytes.size) {
        return client_fail_unexpected(message, err);
    }
    rt_buffer_append(&download->bytes, message->chunk.data, message->chunk.size);
    return true;
}

bool download_is_whole(const struct download *download)
{
    return download->begun && download->bytes.size == download->file.size;
}

bool download_save(struct download *download, const char *folder, const char *name, struct rt_error *err)
{
    struct hash hash = hash_of(download->bytes.data, download->bytes.size);
    bool ok = hash_equal(&hash, &download->file.hash)
                  ? images_write(folder, name, &download->bytes, bytes_text(download->bytes.size).text, err)
                  : rt_fail(err, RT_IO, "%s: the master's copy is damaged (its hash is wrong), so it was not written",
                            download->file.name);
    download_release(download);
    return ok;
}

void download_release(struct download *download)
{
    rt_buffer_release(&download->bytes);
    *download = (struct download){0};
}
