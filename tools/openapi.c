/* Prints the OpenAPI document. */
#include "proto/openapi/document.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    buffer document = {0};
    problem error;
    bool made = openapi_write(&document, &error);
    if (made) {
        fwrite(document.bytes, 1, document.length, stdout);
    } else {
        fprintf(stderr, "openapi: %s\n", error.detail);
    }
    buffer_free(&document);
    return made && fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
