#include "rtctl/terminal/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

RT_PRINTF(1, 2) static struct words words_of(const char *format, ...)
{
    struct words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

struct words duration_text(double seconds)
{
    long whole = lround(fmin(seconds, 1e12));
    if (seconds < 0.9995) {
        return words_of("%.0f ms", seconds * 1000);
    }
    if (whole < 60) {
        return words_of("%.*f s", seconds < 9.95 ? 1 : 0, seconds);
    }
    if (whole < 3600) {
        return words_of("%ld min %02ld s", whole / 60, whole % 60);
    }
    return whole < 86400 ? words_of("%ld h %02ld min", whole / 3600, whole / 60 % 60)
                         : words_of("%ld d %ld h", whole / 86400, whole / 3600 % 24);
}

static struct words scaled_text(double value, double step, const char *const *units)
{
    int unit = 0;
    for (; value >= 999.5 && units[unit + 1]; unit++) {
        value /= step;
    }
    return words_of("%.*f%s", unit == 0 || value >= 99.95 ? 0 : 1, value, units[unit]);
}

struct words bytes_text(uint64_t bytes)
{
    return scaled_text((double)bytes, 1024, (const char *const[]){" B", " KiB", " MiB", " GiB", " TiB", NULL});
}

struct words count_text(double count)
{
    return scaled_text(count, 1000, (const char *const[]){"", " k", " M", " G", " T", NULL});
}

bool terminal_is_live(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

unsigned terminal_columns(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static bool wants_color(FILE *stream)
{
    const char *no_color = getenv("NO_COLOR");
    return !(no_color && *no_color) && terminal_is_live(stream);
}

void text_append(struct rt_buffer *out, FILE *stream, enum color color, const char *text)
{
    bool colored = color != COLOR_NONE && wants_color(stream);
    if (colored) {
        rt_buffer_printf(out, "\033[%dm", color);
    }
    size_t length = strlen(text);
    uint8_t *copy = rt_buffer_extend(out, length);
    for (size_t index = 0; index < length; index++) {
        copy[index] = (uint8_t)text[index];
        bool is_c1 = index && copy[index - 1] == 0xc2 && copy[index] < 0xa0;
        copy[index] = is_c1 ? 0xbf : copy[index] < ' ' || copy[index] == 0x7f ? '?' : copy[index];
    }
    if (colored) {
        rt_buffer_printf(out, "\033[0m");
    }
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++) {
        width += (*text & 0xc0) != 0x80;
    }
    return width;
}
