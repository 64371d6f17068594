/* The course format, as XML if it starts with a tag and as JSON otherwise. It can name the files in assets/. */
#include "tests/fuzz/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_import(size && data[0] == '<' ? "assets/scene.xml" : "assets/scene.json", data, size);
    return 0;
}
