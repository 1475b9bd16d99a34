#include "tools/import/report.h"

#include "tools/import/printable.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool progress_is_showing;

__attribute__((format(printf, 2, 0))) static void say(bool lasting, const char *format,
                                                      va_list arguments) {
    char line[2048];
    vsnprintf(line, sizeof line, format, arguments);
    make_printable(line);
    fprintf(stderr, "%saabb-import: %s%s", progress_is_showing ? ERASE_LINE : "", line,
            lasting ? "\n" : "");
    progress_is_showing = !lasting;
}

bool complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(true, format, arguments);
    va_end(arguments);
    return false;
}

void report_progress(const char *format, ...) {
    /* With the boxes going to the terminal too, the two would run into each other. */
    if (isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO)) {
        va_list arguments;
        va_start(arguments, format);
        say(false, format, arguments);
        va_end(arguments);
    }
}

void report_outcome(const char *format, ...) {
    if (isatty(STDERR_FILENO)) {
        va_list arguments;
        va_start(arguments, format);
        say(true, format, arguments);
        va_end(arguments);
    }
}
