#include "cli/console.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <utf8proc.h>

#include "cli/inputs.h"

#define QUIET_SECONDS 1.0
#define REDRAW_SECONDS 0.1

static volatile sig_atomic_t interrupted;

static struct {
    bool enabled, visible;
    double next_draw;
} progress_line;

static double seconds_now(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void on_signal(int number) {
    (void)number;
    interrupted = 1;
}

void console_start(void) {
    // Without SA_RESTART a wait for input ends too; with SA_RESETHAND a second signal kills at once.
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(stopping); i++) {
        struct sigaction inherited;
        if (sigaction(stopping[i], NULL, &inherited) == 0 &&
            !(stopping[i] == SIGHUP && inherited.sa_handler == SIG_IGN)) // nohup
            (void)sigaction(stopping[i], &action, NULL);
    }
    (void)signal(SIGXFSZ, SIG_IGN); // so that a limit on file sizes is an ordinary error
    // A closed standard stream must stay unusable, and not become the next file that is opened.
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            (void)open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    (void)setvbuf(stderr, NULL, _IOLBF, 0);
    progress_line.enabled = isatty(STDERR_FILENO);
    progress_line.next_draw = seconds_now() + QUIET_SECONDS;
}

bool console_interrupted(void) {
    return interrupted;
}

void console_clear(void) {
    if (!progress_line.visible)
        return;
    fputs("\r\033[K", stderr);
    fflush(stderr);
    progress_line.visible = false;
}

static int on_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context;
    if (progress_line.enabled && seconds_now() >= progress_line.next_draw) {
        fprintf(stderr, "\r\033[K%s...", stage);
        if (total > 0)
            fprintf(stderr, " %.0f%%", 100 * (double)done / (double)total);
        fflush(stderr);
        progress_line.visible = true;
        progress_line.next_draw = seconds_now() + REDRAW_SECONDS;
    }
    return interrupted;
}

static void on_note(void *context, const char *message) {
    (void)context;
    say("%s", message);
}

const trajdb_observer *console_observer(void) {
    static const trajdb_observer observer = {
        .size = sizeof observer, .note = on_note, .progress = on_progress, .input = inputs_check_found};
    return &observer;
}

void say(const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    console_clear();
    write_escaped(stderr, line);
    fputc('\n', stderr);
}

Counted counted(uint64_t count, const char *one, const char *many) {
    Counted phrase;
    (void)snprintf(phrase.text, sizeof phrase.text, "%llu %s", (unsigned long long)count,
                   count == 1 ? one : many);
    return phrase;
}

static const char *flags_behind_show;

void console_blame_for_show(const char *flags) {
    flags_behind_show = flags;
}

int exit_status_for(trajdb_status status, const trajdb_error *error) {
    console_clear();
    if (status == TRAJDB_OK)
        return EXIT_SUCCESS;
    // Otherwise it was the output that stopped the call, and that reports its own error.
    if (status == TRAJDB_INTERRUPTED)
        return interrupted                  ? COMPLAIN(EXIT_INTERRUPTED, "interrupted")
               : inputs_clash_with_output() ? EXIT_USAGE
                                            : EXIT_FAILURE;
    const int exit_status = status == TRAJDB_BAD_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    if (flags_behind_show && strncmp(error->message, "--show:", strlen("--show:")) == 0)
        return COMPLAIN(exit_status, "%s%s", flags_behind_show, strchr(error->message, ':'));
    return COMPLAIN(exit_status, "%s", error->message);
}

bool acts_on_terminals(int32_t c) {
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

size_t write_escaped(FILE *file, const char *text) {
    return write_escaped_bytes(file, text, strlen(text));
}

size_t write_escaped_bytes(FILE *file, const char *text, size_t length) {
    size_t width = 0;
    for (const char *end = text + length; text < end;) {
        utf8proc_int32_t c = 0;
        const utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, end - text, &c);
        char shown[16] = "";
        if (size > 0 && !acts_on_terminals(c)) {
            memcpy(shown, text, (size_t)size);
            width += (size_t)utf8proc_charwidth(c);
        } else if (c == '\n' || c == '\r' || c == '\t') {
            width += (size_t)snprintf(shown, sizeof shown, "\\%c", c == '\n' ? 'n' : c == '\r' ? 'r' : 't');
        } else if (size > 1) {
            width += (size_t)snprintf(shown, sizeof shown, "\\u%04x", (unsigned)c);
        } else {
            width += (size_t)snprintf(shown, sizeof shown, "\\x%02x", (unsigned char)*text);
        }
        if (file)
            fputs(shown, file);
        text += size > 0 ? size : 1;
    }
    return width;
}
