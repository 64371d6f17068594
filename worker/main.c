/* rtworker: the command line. */
#include "common/base/cpus.h"
#include "common/base/log.h"
#include "common/base/pool.h"
#include "common/base/usable_memory.h"
#include "common/cli/manual.h"
#include "common/cli/options.h"
#include "common/denoise/denoiser.h"
#include "worker/service.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    KEY_MASTER = 0x100,
    KEY_KEY_FILE,
    KEY_NAME,
    KEY_THREADS,
    KEY_ISA,
    KEY_MAX_MEMORY,
    KEY_NICE,
    KEY_EXIT_WHEN_IDLE,
    KEY_CACHE,
    KEY_CACHE_SIZE,
    KEY_SHARE_PORT,
    KEY_NO_SHARING,
};

static const struct argp_option OPTIONS[] = {
    {NULL, 0, NULL, 0, "The farm:", 1},
    {"master", KEY_MASTER, "HOST:PORT", 0, "The master to work for (default 127.0.0.1:7400)", 0},
    {"key-file", KEY_KEY_FILE, "FILE", 0, "The farm's key, from `rtctl keygen`", 0},
    {"name", KEY_NAME, "NAME", 0, "How the farm lists this worker (default: host name and process id)", 0},
    {"exit-when-idle", KEY_EXIT_WHEN_IDLE, "SECONDS", 0, "Leave after this long without work, or without a master", 0},
    {"share-port", KEY_SHARE_PORT, "PORT", 0,
     "Where other workers fetch meshes and textures from this one, for a firewall's rule (default: any free port)", 0},
    {"no-sharing", KEY_NO_SHARING, NULL, 0, "Open no port, and fetch from the master alone", 0},
    {NULL, 0, NULL, 0, "This machine:", 2},
    {"threads", KEY_THREADS, "N", 0, "Tracing threads (default: the CPUs that affinity and cgroup quota allow)", 0},
    {"isa", KEY_ISA, "auto|avx512|avx2|neon|portable", 0, "Instruction set; all give the same bytes (default auto)", 0},
    {"nice", KEY_NICE, "N", 0, "Lower the scheduling priority by N, from 0 to 19, as nice(1) does", 0},
    {"max-memory", KEY_MAX_MEMORY, "SIZE", 0,
     "Give up on a scene that needs more memory than this, such as 8G (default: 7/8 of what the machine, the cgroup, "
     "Slurm and ulimit allow)",
     0},
    {"cache", KEY_CACHE, "DIR", 0,
     "Where to keep meshes and textures; one user's workers may share it (default /var/tmp/rtfarm-cache-UID)", 0},
    {"cache-size", KEY_CACHE_SIZE, "SIZE", 0, "The most to keep there, beyond what is in use (default 10G)", 0},
    {0},
};

static const char DOC[] =
    "Render tiles for an rtfarm master. It may start before the master, and dials again whenever the connection is "
    "lost. On SIGTERM or Ctrl-C it hands its work back and exits.\v"
    "Examples:\n"
    "  rtworker\n"
    "  rtworker --master farm:7400 --key-file farm.key\n"
    "  rtworker --master farm:7400 --key-file farm.key --threads 4 --nice 19\n"
    "  rtworker --master [fd00::1]:7400 --key-file farm.key --exit-when-idle 300\n"
    "\n"
    "Environment:\n"
    "  RTFARM_MASTER    stands in for --master\n"
    "  RTFARM_KEY_FILE  stands in for --key-file\n"
    "\n"
    "Exit status:\n"
    "  0  told to stop, or idle for too long\n"
    "  1  could not start, or the master refused it\n"
    "  2  wrong usage";

struct arguments {
    struct service_config config;
    const char *master, *key_file;
    int niceness;
    bool has_max_memory;
    struct key key;
};

static void copy_text(struct argp_state *state, const char *flag, char *out, size_t capacity, const char *text)
{
    if (!*text || (size_t)snprintf(out, capacity, "%s", text) >= capacity) {
        argp_error(state, "%s takes from 1 to %zu bytes", flag, capacity - 1);
    }
}

static void parse_master(struct argp_state *state, struct arguments *arguments)
{
    const char *text = arguments->master ? arguments->master : "127.0.0.1";
    struct rt_error err;
    if (!address_parse(&arguments->config.uplink.master, text, ADDRESS_FARM_PORT, &err)) {
        argp_error(state, "the master: %s", err.message);
    }
}

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct service_config *config = &arguments->config;
    switch (key) {
    case KEY_MASTER:
        arguments->master = text;
        break;
    case KEY_KEY_FILE:
        arguments->key_file = text;
        break;
    case KEY_NAME:
        copy_text(state, "--name", config->uplink.name, sizeof config->uplink.name, text);
        break;
    case KEY_THREADS:
        config->tracer.thread_count = (unsigned)rt_option_integer(state, "--threads", text, 1, RT_THREADS_MAX);
        break;
    case KEY_ISA:
        config->tracer.isa = rt_option_choice(state, "--isa", text, render_isa_names);
        break;
    case KEY_MAX_MEMORY:
        config->tracer.memory_bytes_max = rt_option_bytes(state, "--max-memory", text);
        arguments->has_max_memory = true;
        break;
    case KEY_NICE:
        arguments->niceness = (int)rt_option_integer(state, "--nice", text, 0, 19);
        break;
    case KEY_EXIT_WHEN_IDLE:
        config->idle_ms_max = (uint64_t)(1000 * rt_option_number(state, "--exit-when-idle", text, 0.01, 1e9));
        break;
    case KEY_CACHE:
        copy_text(state, "--cache", config->tracer.cache_folder, sizeof config->tracer.cache_folder, text);
        break;
    case KEY_CACHE_SIZE:
        config->cache_bytes_max = rt_option_bytes(state, "--cache-size", text);
        break;
    case KEY_SHARE_PORT:
        config->share_port = (uint16_t)rt_option_integer(state, "--share-port", text, 0, UINT16_MAX);
        break;
    case KEY_NO_SHARING:
        config->shares = false;
        break;
    case ARGP_KEY_ARG:
        argp_error(state, "takes options only; to name a master, use --master %s", text);
        break;
    case ARGP_KEY_END:
        parse_master(state, arguments);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const char *from_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The eighth that is left is for rtworker itself, and for what the scene takes before its excess is noticed. */
static void choose_max_memory(struct tracer_config *tracer)
{
    struct rt_usable_memory usable = rt_usable_memory();
    tracer->memory_bytes_max = usable.bytes - usable.bytes / 8;
    snprintf(tracer->memory_origin, sizeof tracer->memory_origin, ", which is 7/8 of %s", usable.source);
}

/* Most farms never denoise, so a missing library is worth a warning only where one was named. */
static bool can_denoise(void)
{
    struct rt_error reason;
    bool found = rt_denoiser_check(&reason);
    if (!found && from_environment("RTFARM_OIDN")) {
        rt_log_warning("%s", reason.message);
    }
    return found;
}

/* Fills in what the flags left open. */
static bool complete(struct arguments *arguments, struct rt_error *err)
{
    struct service_config *config = &arguments->config;
    struct tracer_config *tracer = &config->tracer;
    if (!*config->uplink.name) {
        char host[HOST_NAME_MAX + 1] = "worker";
        gethostname(host, HOST_NAME_MAX);
        snprintf(config->uplink.name, sizeof config->uplink.name, "%s-%d", host, (int)getpid());
    }
    tracer->thread_count = tracer->thread_count ? tracer->thread_count : rt_usable_cpu_count();
    if (!arguments->has_max_memory) {
        choose_max_memory(tracer);
    }
    config->is_cache_named = *tracer->cache_folder != 0;
    if (!config->is_cache_named) {
        /* Not in the home folder, which is often on the network. */
        snprintf(tracer->cache_folder, sizeof tracer->cache_folder, "/var/tmp/rtfarm-cache-%u", (unsigned)geteuid());
    }
    config->uplink.thread_count = tracer->thread_count;
    config->uplink.is_master_named = arguments->master != NULL;
    config->uplink.key = arguments->key_file ? &arguments->key : NULL;
    errno = 0;
    if (arguments->niceness && nice(arguments->niceness) == -1 && errno) {
        return rt_fail_errno(err, "--nice");
    }
    if (!render_isa_resolve(&tracer->isa, err)) {
        return false;
    }
    config->uplink.can_denoise = can_denoise();
    config->uplink.isa_name = render_isa_names[tracer->isa];
    return !arguments->key_file || key_load(&arguments->key, arguments->key_file, err);
}

int main(int argument_count, char **argument_values)
{
    rt_program_start("rtworker");
    if (argument_count == 2 && strcmp(argument_values[1], TRACER_ARGUMENT) == 0) {
        return tracer_main();
    }
    signal(SIGXFSZ, SIG_IGN); /* A file size limit is then just another failed write to the cache. */
    static const struct argp_child children[] = {
        {.argp = &rt_log_options, .group = 3}, {.argp = &rt_manual_options}, {0}};
    static const struct argp parser = {.options = OPTIONS, .parser = on_option, .doc = DOC, .children = children};
    struct arguments arguments = {.config.cache_bytes_max = UINT64_C(10) << 30,
                                  .config.shares = true,
                                  .master = from_environment("RTFARM_MASTER"),
                                  .key_file = from_environment("RTFARM_KEY_FILE")};
    argp_parse(&parser, argument_count, argument_values, 0, NULL, &arguments);
    struct rt_error err;
    if (!complete(&arguments, &err) || !service_run(&arguments.config, &err)) {
        rt_log_error("%s", err.message);
        return 1;
    }
    return 0;
}
