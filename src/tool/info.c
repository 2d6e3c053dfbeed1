#include "tool/info.h"

#include "base/bell.h"
#include "base/error.h"
#include "base/settings.h"
#include "job/cores.h"
#include "job/module.h"
#include "type/wide.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_VALUE = 256 };

static int read_from(pid_t other)
{
    static char probe;
    struct iovec place = {&probe, 1};
    return process_vm_readv(other, &place, 1, &place, 1, 0) == 1 ? 0 : errno;
}

/* Like a rank, it names its launcher as its tracer. It says so by closing the pipe. */
static _Noreturn void be_read(int pipe_end)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    prctl(PR_SET_PTRACER, (unsigned long)getppid(), 0, 0, 0);
    close(pipe_end);
    pause();
    _exit(0);
}

/* Tries it between two siblings, as ranks are. Returns an errno. */
static int try_single_copy(void)
{
    int ready[2], status = 0;
    if (pipe(ready) != 0)
        return errno;
    pid_t target = fork();
    if (target == 0)
        be_read(ready[1]);
    close(ready[1]);
    pid_t reader = target > 0 && read(ready[0], &status, 1) == 0 ? fork() : -1;
    if (reader == 0)
        _exit(read_from(target));
    int error = reader < 0 || waitpid(reader, &status, 0) < 0 ? errno
                : WIFEXITED(status)                           ? WEXITSTATUS(status)
                                                              : EPERM;
    if (target > 0 && kill(target, SIGKILL) == 0)
        waitpid(target, NULL, 0);
    close(ready[0]);
    return error;
}

static bool has_membarrier(void)
{
    struct pc_bell bell = {0};
    pc_bell_offer_to_pay(&bell);
    return bell.word & PC_BELL_OWNER_PAYS;
}

static const char *vector_width(void)
{
#ifdef __x86_64__
    return pc_vectors_are_wide() ? "256 bits (AVX2)" : "128 bits (SSE2)";
#else
    return "128 bits";
#endif
}

static void print_network(void)
{
#if __has_include(<rdma/fabric.h>)
    if (pc_module_open("libfabric.so.1"))
        puts("  network      libfabric; `fi_info -t FI_EP_RDM` lists its providers");
    else
        printf("  network      none, so a job runs on one host: %s\n", pc_failure());
#else
    puts("  network      none, so a job runs on one host: this build lacked libfabric's headers");
#endif
}

static void print_machine(void)
{
    signal(SIGCHLD, SIG_DFL);
    int refusal = try_single_copy();
    printf("Parcell " PARCELL_VERSION ", MPI 5.0\n\nThis machine\n");
    printf("  cores        %d usable, of %ld\n", pc_usable_cores(), sysconf(_SC_NPROCESSORS_ONLN));
    if (refusal)
        printf("  single copy  refused (%s); long messages go through shared memory\n",
               strerror(refusal));
    else
        puts("  single copy  allowed");
    printf("  membarrier   %s\n", has_membarrier() ? "allowed" : "refused; senders use a fence");
    printf("  vectors      %s\n", vector_width());
    print_network();
    puts("  GPU          not supported; buffers must be in host memory");
}

static const char *spell(const struct pc_setting *setting, int64_t value, char text[LONGEST_VALUE])
{
    static const char *const units[] = {"", "K", "M", "G", "T"};
    int unit = 0;
    if (setting->form == PC_FORM_TEXT)
        return setting->text;
    if (setting->form == PC_FORM_CHOICE)
        return setting->choices[value];
    for (; setting->form == PC_FORM_BYTES && value && value % 1024 == 0 && unit < 4; unit++)
        value /= 1024;
    snprintf(text, LONGEST_VALUE, "%lld%s", (long long)value, units[unit]);
    return text;
}

static void print_range(const struct pc_setting *setting)
{
    char least[LONGEST_VALUE], most[LONGEST_VALUE];
    if (setting->form == PC_FORM_TEXT)
        fputs("any text", stdout);
    else if (setting->form != PC_FORM_CHOICE)
        printf("%s to %s", spell(setting, setting->least, least),
               spell(setting, setting->most, most));
    else
        for (int i = 0; setting->choices[i]; i++)
            printf("%s%s", i ? ", " : "", setting->choices[i]);
}

static void print_settings(void)
{
    puts("\nSettings");
    for (enum pc_setting_id id = 0; id < PC_SETTING_COUNT; id++) {
        const struct pc_setting *setting = &pc_settings[id];
        char variable[PC_SETTING_VARIABLE], value[LONGEST_VALUE];
        pc_setting_variable(id, variable);
        printf("  %s=%s  (", variable, spell(setting, setting->value, value));
        print_range(setting);
        printf(")\n      %s\n", setting->summary);
    }
}

/* The table of docs/settings.md, which has the defaults. */
static void print_markdown(void)
{
    puts("| variable | default | values | meaning |\n|---|---|---|---|");
    for (enum pc_setting_id id = 0; id < PC_SETTING_COUNT; id++) {
        const struct pc_setting *setting = &pc_settings[id];
        char variable[PC_SETTING_VARIABLE], value[LONGEST_VALUE];
        const char *spelled = spell(setting, setting->value, value);
        pc_setting_variable(id, variable);
        printf("| `%s` | %s | ", variable, *spelled ? spelled : "none");
        print_range(setting);
        printf(" | %s |\n", setting->summary);
    }
}

int pc_tool_info(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--markdown") == 0) {
        print_markdown();
        return 0;
    }
    if (argc > 1) {
        bool asked = strcmp(argv[1], "--help") == 0;
        fputs("usage: parcell info [--markdown]\n\n"
              "With --markdown it gives only the settings and their defaults, as a table.\n",
              asked ? stdout : stderr);
        return asked ? 0 : 2;
    }
    if (!pc_settings_load(true)) {
        pc_report("%s", pc_failure());
        return 2;
    }
    print_machine();
    print_settings();
    return 0;
}
