/* tests/fuzz/fuzz.h: libFuzzer's entry point. A target aborts when a promise is broken, and otherwise returns 0. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
