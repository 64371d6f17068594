#include "common/cli/duration.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

double rt_option_seconds(struct argp_state *state, const char *flag, const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};
    char *end;
    double count = strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    for (size_t index = 0; end != text && index < RT_COUNT_OF(units); index++) {
        double seconds = count * units[index].seconds;
        if (strncasecmp(unit, units[index].name, strlen(unit)) == 0 && seconds >= 0 && seconds < 1e12) {
            return seconds;
        }
    }
    argp_error(state, "%s takes a time such as 90s, 15m, 12h or 30d, not '%s'", flag, text);
    return 0;
}
