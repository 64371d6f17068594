/* rtctl check: reads every frame as render would, and says what is in them and what they will cost. */
#include "rtctl/check/page.h"
#include "rtctl/check/report.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/json.h"
#include "rtctl/terminal/table.h"

struct check {
    struct frame_options options;
    struct local_renderer_options machine;
    bool json, no_estimate;
};

enum { KEY_JSON = 0x600, KEY_NO_ESTIMATE };

static error_t on_option(int key, char *text, struct argp_state *state)
{
    (void)text;
    struct check *check = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &check->options;
        state->child_inputs[1] = &check->machine;
    }
    check->json |= key == KEY_JSON;
    check->no_estimate |= key == KEY_NO_ESTIMATE;
    return key == KEY_JSON || key == KEY_NO_ESTIMATE ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option option_table[] = {
    {"json", KEY_JSON, 0, 0, "Print JSON", 0},
    {"no-estimate", KEY_NO_ESTIMATE, 0, 0, "Only read and check; trace nothing", 0},
    {0},
};

static const struct argp check_argp = {
    .options = option_table,
    .parser = on_option,
    .args_doc = "SCENE...",
    .doc = "Read and check scenes as render and submit do, and write nothing. Print what they hold, and their time and "
           "memory on this machine, measured by tracing scattered tiles of up to three frames for a moment.\v"
           "Examples:\n"
           "  rtctl check hall.json --samples 1024\n"
           "  rtctl check shots/ --no-estimate --json",
    .children = (const struct argp_child[]){{.argp = &frame_options_argp}, {.argp = &local_renderer_options_argp}, {0}},
};

static bool run(int argc, char **argv, struct rt_error *err)
{
    struct check check = {0};
    command_parse(&check_argp, argc, argv, &check);
    struct local_renderer renderer;
    struct frame_source source = {0};
    bool ok = local_renderer_init(&renderer, check.machine, err) &&
              frame_source_init(&source, &check.options, &renderer, err);
    cJSON *report = ok ? check_report(&source, check.no_estimate ? NULL : &renderer, err) : NULL;
    struct rt_buffer page = {0};
    if (report && check.json) {
        json_append(&page, report);
    } else if (report) {
        check_page(&page, report, source.scenes.files[0].path);
    }
    page_print(&page);
    ok = report != NULL;
    cJSON_Delete(report);
    frame_source_release(&source);
    local_renderer_release(&renderer);
    return ok;
}

const struct command check_command = {"check", "Check scenes, and estimate their time and memory", &check_argp, run};
