/* common/import/course/json_text.h: a closer look at a text that cJSON has refused. */
#pragma once

#include "common/base/buffer.h"

/* Appends the text with bare numbers such as +1 and .5 spelt as JSON has them. */
void json_respell_numbers(const char *text, struct rt_buffer *out);
/* Sets the line, column and cause of the first fault, of which cJSON gives only a rough place. */
void json_explain_fault(const char *text, struct rt_error *err);
