/* Writes under idempotency keys in every pairing of the body's form and the reply's. They are to
 * the set "s", which must have a box "a" from 0 to 1. */
#ifndef TESTS_API_KEYED_FORMS_H
#define TESTS_API_KEYED_FORMS_H

#include "tests/api/fixture.h"

enum {
    KEYED_FORM_COUNT = 4
};

typedef struct keyed_forms {
    reply first[KEYED_FORM_COUNT];
} keyed_forms;

keyed_forms keyed_forms_write(const test_daemon *server);
/* Requires that each retry gets the first reply's bytes and type whatever it accepts, that the
 * other form of body is another request, and that the box has moved no further. */
void keyed_forms_retry(const keyed_forms *written, const test_daemon *server);

#endif
