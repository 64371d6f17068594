/* The bash completion script. It needs nothing but bash, not even the bash-completion package. */
#include "common/cli/manual.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* Walks the words before the cursor to find the command, and whether a flag waits for its value.
 * Bash makes a word of its own of the "=" in --flag=value, and of the ":" in HOST:PORT. */
static const char WALK[] =
    "    local current=${COMP_WORDS[COMP_CWORD]} command='' wanted='' flags operands index word\n"
    "    local -A values\n"
    "    \"_${program}_describe\"\n"
    "    for ((index = 1; index < COMP_CWORD; index++)); do\n"
    "        word=${COMP_WORDS[index]}\n"
    "        if [[ $word == : ]]; then\n"
    "            wanted=-\n"
    "        elif [[ $wanted ]]; then\n"
    "            [[ $word == = ]] || wanted=\n"
    "        elif [[ $word == -* ]]; then\n"
    "            wanted=${values[$word]-}\n"
    "        elif [[ -z $command ]]; then\n"
    "            command=$word\n"
    "            \"_${program}_describe\"\n"
    "        fi\n"
    "    done\n"
    "    [[ $current == = ]] && current=\n"
    "    if [[ -z $wanted ]]; then\n"
    "        [[ $current == -* || $operands == - ]] && wanted=$flags || wanted=$operands\n"
    "    fi\n"
    "    case $wanted in\n"
    "    -) COMPREPLY=() ;;\n"
    "    -d | -f)\n"
    "        compopt -o filenames 2>/dev/null\n"
    "        mapfile -t COMPREPLY < <(compgen \"$wanted\" -- \"$current\")\n"
    "        ;;\n"
    "    *) mapfile -t COMPREPLY < <(compgen -W \"$wanted\" -- \"$current\") ;;\n"
    "    esac\n";

/* As the script has it: -d for a folder, -f for a file, - for anything, or else a list of words. */
static void print_choices(const char *value)
{
    bool is_file = strcmp(value, "F") == 0 || strstr(value, "FILE") || strstr(value, "SCENE") || strstr(value, "PATH");
    value += *value == '[';
    if (strcmp(value, "DIR") == 0 || is_file || !islower((unsigned char)*value)) {
        printf("'-%s'", is_file ? "f" : strcmp(value, "DIR") == 0 ? "d" : "");
        return;
    }
    putchar('\'');
    for (; *value && *value != ' ' && *value != ']'; value++) {
        putchar(*value == '|' ? ' ' : *value);
    }
    putchar('\'');
}

static void print_flag(void *context, const struct argp_option *option)
{
    (void)context;
    if (option->name) {
        printf(" --%s", option->name);
    }
}

static void print_value(void *context, const struct argp_option *option)
{
    (void)context;
    if (!option->name || !option->arg || option->flags & OPTION_ARG_OPTIONAL) {
        return;
    }
    printf(" [--%s]=", option->name);
    print_choices(option->arg);
    if (option->key > 0 && option->key < 128 && isalnum(option->key)) {
        printf(" [-%c]=", option->key);
        print_choices(option->arg);
    }
}

static void print_case(const char *pattern, const struct argp *argp, const struct rt_manual_page *commands,
                       size_t command_count)
{
    printf("    %s)\n        flags='--help%s", pattern, *pattern == '*' ? " --version" : "");
    rt_for_each_option(argp, print_flag, NULL);
    printf("'\n        values=(");
    rt_for_each_option(argp, print_value, NULL);
    printf(" )\n        operands=");
    if (command_count && argp->args_doc && strstr(argp->args_doc, "COMMAND")) {
        for (size_t index = 0; index < command_count; index++) {
            printf("%c%s", index ? ' ' : '\'', commands[index].name);
        }
        putchar('\'');
    } else {
        print_choices(argp->args_doc ? argp->args_doc : "");
    }
    printf("\n        ;;\n");
}

void rt_completion_print(struct rt_manual_page program, const struct rt_manual_page *commands, size_t command_count)
{
    printf("# bash completion for %s\n_%s_describe() {\n    case $command in\n", program.name, program.name);
    for (size_t index = 0; index < command_count; index++) {
        print_case(commands[index].name, commands[index].argp, commands, command_count);
    }
    print_case("*", program.argp, commands, command_count);
    printf("    esac\n}\n\n_%s() {\n    local program=%s\n%s}\n\ncomplete -F _%s %s\n", program.name, program.name,
           WALK, program.name, program.name);
}
