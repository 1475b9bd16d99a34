#include "server/engine/upkeep/housekeeper.h"

#include "core/memory/memory.h"
#include "server/base/background_thread.h"
#include "server/base/clock.h"

#include <string.h>

#define ROUND_INTERVAL_NS (100 * NS_PER_MS)

struct housekeeper {
    background_thread *thread;
    size_t count;
    periodic_job jobs[];
};

static size_t size_with(size_t count) {
    return sizeof(housekeeper) + count * sizeof(periodic_job);
}

static void run(background_thread *thread, void *context) {
    const housekeeper *self = context;
    while (background_thread_sleep(thread, ROUND_INTERVAL_NS)) {
        for (size_t i = 0; i < self->count; i++) {
            const periodic_job *each = &self->jobs[i];
            if (each->run) {
                each->run(each->context);
            }
        }
    }
}

housekeeper *housekeeper_new(const periodic_job *jobs, size_t count) {
    housekeeper *self = aabb_alloc(size_with(count));
    if (!self) {
        return NULL;
    }
    self->count = count;
    memcpy(self->jobs, jobs, count * sizeof *jobs);
    self->thread = background_thread_new(run, self, LOCK_SLEEP);
    if (!self->thread) {
        housekeeper_free(self);
        return NULL;
    }
    return self;
}

void housekeeper_free(housekeeper *self) {
    if (self) {
        background_thread_free(self->thread);
        aabb_free(self, size_with(self->count));
    }
}
