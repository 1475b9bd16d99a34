/* Standard assert, and a constant for the bookkeeping that only assertions read. An assertion
 * states what the code guarantees, so no input may be able to make one fail. */
#ifndef SERVER_BASE_ASSERTIONS_H
#define SERVER_BASE_ASSERTIONS_H

#include <assert.h>

#ifdef NDEBUG
#define ASSERTIONS_ENABLED 0
#else
#define ASSERTIONS_ENABLED 1
#endif

#endif
