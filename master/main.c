#include "common/base/cpus.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/base/module.h"
#include "common/cli/duration.h"
#include "common/cli/manual.h"
#include "common/cli/options.h"
#include "master/master.h"
#include "master/status/status.h"
#include "master/uploads/flags.h"
#include "master/uploads/uploads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    KEY_LISTEN = 0x100,
    KEY_STATUS,
    KEY_STATE,
    KEY_KEY_FILE,
    KEY_INSECURE,
    KEY_ADDRESS_FILE,
    KEY_RETENTION,
    KEY_MEMORY,
    KEY_CLIENT_TIMEOUT,
    KEY_STATUS_CERT,
    KEY_STATUS_KEY,
};

static const struct argp_option flags[] = {
    {"listen", KEY_LISTEN, "HOST:PORT", 0, "Where workers and rtctl connect (default 127.0.0.1:7400)", 0},
    {"status", KEY_STATUS, "HOST:PORT", 0, "Where the dashboard and its API are served (default 127.0.0.1:7480)", 0},
    {"status-cert", KEY_STATUS_CERT, "FILE", 0, "Serve that port as HTTPS, with this PEM certificate and its chain", 0},
    {"status-key", KEY_STATUS_KEY, "FILE", 0, "The certificate's private key, as PEM", 0},
    {"state", KEY_STATE, "DIR", 0,
     "Where jobs and images are kept (default ~/.local/state/rtfarm); new or empty at first", 0},
    {"key-file", KEY_KEY_FILE, "FILE", 0, "Encrypt, and admit only holders of this key from 'rtctl keygen'", 0},
    {"insecure", KEY_INSECURE, NULL, 0, "Without a key, admit every user of this machine, and listen off loopback", 0},
    {"address-file", KEY_ADDRESS_FILE, "FILE", 0, "Once ready, write farm=HOST:PORT and status=HOST:PORT here", 0},
    {"retention", KEY_RETENTION, "DURATION", 0,
     "Remove jobs, with their images, this long after they end, such as 12h or 30d (default: never)", 0},
    {"memory", KEY_MEMORY, "SIZE", 0, "Memory for assembling images (default 2G, or a quarter of what it may use)", 0},
    {"client-timeout", KEY_CLIENT_TIMEOUT, "DURATION", 0, "Drop an rtctl that is idle for this long (default 5m)", 0},
    {0},
};

static const char description[] = "Keep a render farm's jobs, lease their tiles to workers, and assemble the images.\v"
                                  "Port 0 picks a free port. Jobs survive a restart on the same state folder.\n\n"
                                  "Examples:\n"
                                  "  rtmaster\n"
                                  "  rtmaster --listen 0.0.0.0:7400 --key-file farm.key --retention 30d\n\n"
                                  "Environment:\n"
                                  "  RTFARM_KEY_FILE   stands in for --key-file\n"
                                  "  XDG_STATE_HOME    holds the default state folder";

struct settings {
    struct master_options master;
    struct address status;
    struct upload_options uploads;
    const char *key_file, *address_file, *status_certificate_file, *status_key_file;
    uint64_t memory_bytes; /* 0 for the default */
    char *default_state_folder;
};

static void parse_address(struct argp_state *state, const char *flag, const char *text, uint16_t default_port,
                          struct address *out)
{
    struct rt_error err;
    if (!address_parse(out, text, default_port, &err)) {
        argp_error(state, "%s: %s", flag, err.message);
    }
}

static void fill_in_defaults(struct argp_state *state, struct settings *settings)
{
    const char *key_file = getenv("RTFARM_KEY_FILE"), *state_home = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (settings->key_file && settings->master.insecure) {
        argp_error(state, "--key-file and --insecure exclude each other");
    }
    if (!settings->status_certificate_file != !settings->status_key_file) {
        argp_error(state, "--status-cert and --status-key go together");
    }
    if (!settings->key_file && !settings->master.insecure && key_file && *key_file) {
        settings->key_file = key_file;
    }
    if (settings->master.state_folder) {
        return;
    }
    if (state_home && *state_home == '/') {
        settings->default_state_folder = rt_format("%s/rtfarm", state_home);
    } else if (home && *home) {
        settings->default_state_folder = rt_format("%s/.local/state/rtfarm", home);
    } else {
        argp_error(state, "HOME is not set, so give --state");
    }
    settings->master.state_folder = settings->default_state_folder;
}

static error_t on_flag(int key, char *text, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case KEY_LISTEN:
        parse_address(state, "--listen", text, ADDRESS_FARM_PORT, &settings->master.listen);
        break;
    case KEY_STATUS:
        parse_address(state, "--status", text, ADDRESS_STATUS_PORT, &settings->status);
        break;
    case KEY_STATUS_CERT:
        settings->status_certificate_file = text;
        break;
    case KEY_STATUS_KEY:
        settings->status_key_file = text;
        break;
    case KEY_STATE:
        if (!*text) {
            argp_error(state, "--state takes a folder, not an empty name");
        }
        settings->master.state_folder = text;
        break;
    case KEY_KEY_FILE:
        settings->key_file = text;
        break;
    case KEY_INSECURE:
        settings->master.insecure = true;
        break;
    case KEY_ADDRESS_FILE:
        settings->address_file = text;
        break;
    case KEY_RETENTION:
        settings->master.retention_s = (int64_t)rt_option_seconds(state, "--retention", text);
        break;
    case KEY_MEMORY:
        settings->memory_bytes = rt_option_bytes(state, "--memory", text);
        break;
    case KEY_CLIENT_TIMEOUT:
        settings->master.client_timeout_ms = 1000 * RT_MAX(rt_option_seconds(state, "--client-timeout", text), 1);
        break;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &settings->uploads;
        break;
    case ARGP_KEY_END:
        fill_in_defaults(state, settings);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static struct settings parse_command_line(int argc, char **argv)
{
    static const struct argp_child children[] = {
        {.argp = &upload_options_argp}, {.argp = &rt_log_options}, {.argp = &rt_manual_options}, {0}};
    static const struct argp parser = {.options = flags, .parser = on_flag, .doc = description, .children = children};
    struct settings settings = {
        .master = {.listen = {"127.0.0.1", ADDRESS_FARM_PORT}, .retention_s = -1, .client_timeout_ms = 300000},
        .status = {"127.0.0.1", ADDRESS_STATUS_PORT}};
    argp_parse(&parser, argc, argv, 0, NULL, &settings);
    settings.master.memory = memory_plan_make(rt_usable_memory(), settings.memory_bytes, rt_usable_cpu_count());
    return settings;
}

struct daemon {
    uv_loop_t loop;
    uv_signal_t signals[2];
    struct key key;
    char token[KEY_TOKEN_BYTES];
    struct master *master;
    struct uploads *uploads;
    struct status_server *status;
};

/* The address then holds the port that was bound. */
static int listen_for_status(const struct address *address, struct sockaddr_storage *bound, struct rt_error *err)
{
    struct sockaddr *socket_address = (struct sockaddr *)bound;
    socklen_t size = bound->ss_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    int fd = socket(bound->ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, socket_address, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, socket_address, &size) == 0) {
        return fd;
    }
    rt_fail_errno(err, "--status: cannot listen on %s", address_to_text(address).text);
    if (fd >= 0) {
        close(fd);
    }
    return -1;
}

static void log_how_to_connect(const struct daemon *daemon, const struct settings *settings, const char *status_address)
{
    struct address farm = switchboard_address(daemon->master->switchboard);
    bool is_on_loopback = strncmp(farm.host, "127.", 4) == 0 || strcmp(farm.host, "::1") == 0;
    rt_log_info("listening on %s %s; state in %s", daemon->master->address.text,
                settings->key_file          ? "with a key"
                : settings->master.insecure ? "without a key, for everyone"
                                            : "without a key, for this user and root",
                settings->master.state_folder);
    if (settings->key_file && is_on_loopback) {
        rt_log_info("only this machine can connect; to let others in, give --listen :%u", farm.port);
    }
    bool has_tls = settings->status_certificate_file != NULL;
    rt_log_info("dashboard at %s://%s/%s%s%s", has_tls ? "https" : "http", status_address,
                settings->key_file ? "; log in with the link from: rtctl token --status " : "",
                settings->key_file && has_tls ? "https://" : "", settings->key_file ? status_address : "");
}

static bool announce(const struct daemon *daemon, const struct settings *settings, struct address status,
                     struct rt_error *err)
{
    const char *farm_text = daemon->master->address.text;
    struct address_text status_text = master_dialable_address(status);
    char *lines = rt_format("farm=%s\nstatus=%s\n", farm_text, status_text.text);
    bool ok =
        !settings->address_file || rt_write_file(settings->address_file, lines, strlen(lines), RT_WRITE_FAST, err);
    free(lines);
    if (ok) {
        log_how_to_connect(daemon, settings, status_text.text);
    }
    return ok;
}

/* Before an upgrade can replace their files. One that cannot be loaded says so when an image needs it. */
static void load_image_modules(void)
{
    rt_module_load("exr", &(struct rt_error){0});
    rt_module_load("png", &(struct rt_error){0});
}

static bool start(struct daemon *daemon, struct settings *settings, struct rt_error *err)
{
    load_image_modules();
    if (settings->key_file) {
        if (!key_load(&daemon->key, settings->key_file, err)) {
            return false;
        }
        key_token(&daemon->key, daemon->token);
        settings->master.key = &daemon->key;
    }
    struct sockaddr_storage bound;
    if (!address_resolve_to_listen(&bound, &settings->status, settings->key_file || settings->master.insecure, err)) {
        return rt_wrap(err, "--status");
    }
    daemon->master = master_start(&daemon->loop, &settings->master, err);
    int fd = daemon->master ? listen_for_status(&settings->status, &bound, err) : -1;
    if (fd < 0) {
        return false;
    }
    daemon->uploads = uploads_start(daemon->master, settings->uploads);
    struct status_options options = {.listen_fd = fd,
                                     .uploads = daemon->uploads,
                                     .certificate_file = settings->status_certificate_file,
                                     .key_file = settings->status_key_file,
                                     .host = settings->status.host,
                                     .token = settings->key_file ? daemon->token : NULL,
                                     .any_host =
                                         settings->master.insecure && !address_is_loopback((struct sockaddr *)&bound)};
    daemon->status = status_start(&daemon->loop, daemon->master, &options, err);
    return daemon->status && announce(daemon, settings, address_of_socket((struct sockaddr *)&bound), err);
}

/* With the handlers gone, a second signal ends the process at once, which loses nothing either. */
static void stop(struct daemon *daemon)
{
    if (uv_is_closing((uv_handle_t *)&daemon->signals[0])) {
        return;
    }
    for (size_t index = 0; index < RT_COUNT_OF(daemon->signals); index++) {
        uv_close((uv_handle_t *)&daemon->signals[index], NULL);
    }
    status_stop(daemon->status);
    uploads_stop(daemon->uploads);
    if (daemon->master) {
        master_stop(daemon->master);
    }
}

static void on_signal(uv_signal_t *handle, int signal_number)
{
    rt_log_info("stopping on SIG%s", sigabbrev_np(signal_number));
    stop(handle->data);
}

int main(int argc, char **argv)
{
    rt_program_start("rtmaster");
    struct settings settings = parse_command_line(argc, argv);
    memory_plan_apply(&settings.master.memory);

    struct daemon daemon = {0};
    uv_loop_init(&daemon.loop);
    for (size_t index = 0; index < RT_COUNT_OF(daemon.signals); index++) {
        uv_signal_init(&daemon.loop, &daemon.signals[index]);
        daemon.signals[index].data = &daemon;
        uv_signal_start(&daemon.signals[index], on_signal, index == 0 ? SIGTERM : SIGINT);
        uv_unref((uv_handle_t *)&daemon.signals[index]);
    }
    struct rt_error err;
    bool started = start(&daemon, &settings, &err);
    if (!started) {
        rt_log_error("%s", err.message);
        stop(&daemon);
    }
    uv_run(&daemon.loop, UV_RUN_DEFAULT);
    uploads_free(daemon.uploads);
    if (daemon.master) {
        master_free(daemon.master);
    }
    uv_loop_close(&daemon.loop);
    free(settings.default_state_folder);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
