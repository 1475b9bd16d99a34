/* Reads the flags, and the environment variables that stand for them. For the main thread, before
 * any other starts. */
#ifndef SERVER_CLI_COMMAND_LINE_H
#define SERVER_CLI_COMMAND_LINE_H

#include "server/cli/options.h"

#include <stdio.h>

/* False after saying what is wrong on stderr. Free the options either way. */
bool command_line_parse(options *out, int argc, char **argv);
void command_line_free(options *parsed);
void command_line_print_help(FILE *to);

#endif
