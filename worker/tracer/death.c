#include "worker/tracer/death.h"

#include <inttypes.h>
#include <signal.h>

static void explain_signal(int number, struct tracer_death *death)
{
    if (number == SIGKILL) {
        death->outcome = LEASE_OUT_OF_MEMORY;
        rt_fail(&death->reason, RT_NO_MEMORY, "the renderer was killed, most likely for want of memory");
    } else if (number == SIGTERM || number == SIGINT || number == SIGHUP) {
        death->outcome = LEASE_RETURNED;
        rt_fail(&death->reason, RT_CANCELLED, "the renderer was told to stop (%s)", strsignal(number));
    } else {
        rt_fail(&death->reason, RT_INVALID, "the renderer crashed (%s)", strsignal(number));
    }
}

struct tracer_death tracer_explain_death(const struct tracer_ending *ending, const struct tracer_shared *shared)
{
    struct tracer_death death = {.serial = shared->serial, .outcome = LEASE_CRASHED};
    if (ending->stuck) {
        death.outcome = ending->stuck == STUCK_BUSY ? LEASE_CRASHED : LEASE_RETURNED;
        rt_fail(&death.reason, RT_INVALID, "the renderer made no progress for %d s", TRACER_STUCK_MS / 1000);
    } else if (ending->exit_signal) {
        explain_signal(ending->exit_signal, &death);
    } else if (ending->exit_status == TRACER_EXIT_OVER_LIMIT) {
        death.outcome = LEASE_OUT_OF_MEMORY;
        rt_fail(&death.reason, RT_NO_MEMORY,
                "the scene needs more memory than this worker's --max-memory of %.0f MiB%s",
                (double)shared->config.memory_bytes_max / (1 << 20), shared->config.memory_origin);
    } else if (ending->exit_status == TRACER_EXIT_NO_MEMORY) {
        death.outcome = LEASE_OUT_OF_MEMORY;
        rt_fail(&death.reason, RT_NO_MEMORY, "the renderer ran out of memory");
    } else {
        rt_fail(&death.reason, RT_INVALID, "the renderer crashed (exit status %" PRId64 ")", ending->exit_status);
    }
    if (!shared->has_started) {
        death.outcome = LEASE_UNABLE;
        death.reason = shared->start_error.code ? shared->start_error : death.reason;
        rt_wrap(&death.reason, "cannot start the tracing process");
    }
    return death;
}
