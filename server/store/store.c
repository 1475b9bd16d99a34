#include "server/store/store.h"

#include "proto/base/names.h"
#include "server/base/clock.h"

#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/random.h>
#include <zlib.h>

bool store_tidy_nothing(store *self) {
    (void)self;
    return false;
}

uint64_t store_new_id(void) {
    uint64_t bits = 0;
    while (getentropy(&bits, sizeof bits) != 0 || bits >> 1 == 0) {
    }
    return bits >> 1;
}

/* The clock may be this far ahead before it is set back, so that drift seldom sets it back. */
#define CLOCK_TOLERANCE_US 20000
#define CLOCK_IS_UNSET INT64_MIN

/* How far the store's clock is ahead of the steady one. */
static _Atomic int64_t clock_lead_us = CLOCK_IS_UNSET;

int64_t store_clock_us(void) {
    int64_t lead_us = atomic_load_explicit(&clock_lead_us, memory_order_relaxed);
    return lead_us == CLOCK_IS_UNSET ? clock_unix_us() : clock_steady_ns() / 1000 + lead_us;
}

/* The true lead lies between `least_us` and `most_us`. A lead that is too large comes down no
 * further than the reading proves it must, however slow the reply was. */
static int64_t corrected_lead_us(int64_t lead_us, int64_t least_us, int64_t most_us) {
    if (lead_us == CLOCK_IS_UNSET) {
        lead_us = clock_unix_us() - clock_steady_ns() / 1000;
    }
    if (lead_us < least_us) {
        return least_us;
    }
    return lead_us > most_us + CLOCK_TOLERANCE_US ? most_us : lead_us;
}

void store_clock_correct(int64_t read_us, int64_t asked_at_ns) {
    int64_t least_us = read_us - clock_steady_ns() / 1000;
    int64_t most_us = read_us - asked_at_ns / 1000;
    int64_t lead_us = clock_lead_us;
    while (!atomic_compare_exchange_weak(&clock_lead_us, &lead_us,
                                         corrected_lead_us(lead_us, least_us, most_us))) {
    }
}

uint32_t store_checksum_number(uint32_t sum, uint64_t number) {
    uint64_t little = htole64(number);
    return (uint32_t)crc32_z(sum, (const Bytef *)&little, sizeof little);
}

uint32_t store_checksum_bytes(uint32_t sum, aabb_text bytes) {
    sum = store_checksum_number(sum, bytes.length);
    /* zlib takes a null pointer as a request to start again. */
    return bytes.length > 0 ? (uint32_t)crc32_z(sum, (const Bytef *)bytes.bytes, bytes.length)
                            : sum;
}

/* The name is not quoted, since it may hold any bytes. */
bool store_check_set_name(aabb_text name, problem *error) {
    problem ignored;
    return names_check_set(name, &ignored) || store_damaged(error, "a set's name is not valid");
}

bool store_damaged(problem *error, const char *format, ...) {
    char cause[sizeof error->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    problem_set(error, PROBLEM_UNAVAILABLE, "the store is damaged: %s", cause);
    error->is_damage = true;
    return false;
}

bool store_too_new(problem *error, int64_t format, int known_format) {
    return problem_set(error, PROBLEM_UNAVAILABLE,
                       "the store has format %" PRId64 ", which is newer than the %d that this "
                       "version reads; run a later aabbd",
                       format, known_format);
}
