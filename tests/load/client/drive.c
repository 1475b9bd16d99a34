#include "tests/load/client/drive.h"

#include "proto/base/buffer.h"
#include "tests/bench/common/timing.h"
#include "tests/support/fatal.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    MAX_EVENTS = 64,
    /* An event's tag is the index of a channel, or one of these. */
    TAG_TIMER = -1,
    TAG_INPUT = -2,
};

static const double warm_up_share = 0.2;

/* Printing waits until the end, so that the server is not left idle between requests. */
void drive_once(drive *self, size_t count) {
    buffer records = {0};
    for (size_t i = 0; i < count; i++) {
        double began = timing_wall_seconds();
        aabb_text reply = channel_call(self->channels, script_take(&self->requests, 1));
        double seconds = timing_wall_seconds() - began;
        uint32_t length = (uint32_t)reply.length;
        buffer_append(&records, (aabb_text){(const char *)&seconds, sizeof seconds});
        buffer_append(&records, (aabb_text){(const char *)&length, sizeof length});
        buffer_append(&records, reply);
    }
    if (records.failed) {
        fatal("no memory for the replies");
    }
    fwrite(records.bytes, 1, records.length, stdout);
    buffer_free(&records);
}

static void watch(int poller, int descriptor, uint32_t events, int tag) {
    struct epoll_event event = {.events = events, .data.fd = tag};
    if (epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event) != 0) {
        fatal("cannot watch descriptor %d: %s", descriptor, strerror(errno));
    }
}

static int watch_channels(const drive *self) {
    int poller = epoll_create1(0);
    for (size_t i = 0; i < self->channel_count; i++) {
        watch(poller, self->channels[i].socket, EPOLLIN, (int)i);
    }
    return poller;
}

static int await_events(int poller, struct epoll_event *events) {
    int count = epoll_wait(poller, events, MAX_EVENTS, TIMEOUT_SECONDS * 1000);
    if (count <= 0) {
        fatal("no reply: %s", count < 0 ? strerror(errno) : "the server is silent");
    }
    return count;
}

/* Returns the replies a second, over `seconds` or a little more. */
static double keep_busy(drive *self, int poller, size_t depth, double seconds) {
    double began = timing_wall_seconds();
    size_t replies = 0;
    while (replies == 0 || timing_wall_seconds() < began + seconds) {
        struct epoll_event events[MAX_EVENTS];
        for (int i = 0, count = await_events(poller, events); i < count; i++) {
            channel *ready = &self->channels[events[i].data.fd];
            channel_receive(ready);
            while (channel_take_reply(ready).length > 0) {
                replies++;
            }
            if (ready->answered_count == ready->sent_count) {
                channel_send(ready, script_take(&self->requests, depth), depth);
            }
        }
    }
    return (double)replies / (timing_wall_seconds() - began);
}

/* The last replies may be errors too. */
static void drain(channel *self) {
    while (self->answered_count < self->sent_count) {
        if (channel_take_reply(self).length == 0) {
            channel_receive(self);
        }
    }
}

void drive_flat_out(drive *self, size_t depth) {
    int poller = watch_channels(self);
    for (size_t i = 0; i < self->channel_count; i++) {
        channel_send(&self->channels[i], script_take(&self->requests, depth), depth);
    }
    keep_busy(self, poller, depth, self->seconds * warm_up_share);
    printf("%f\n", keep_busy(self, poller, depth, self->seconds));
    for (size_t i = 0; i < self->channel_count; i++) {
        drain(&self->channels[i]);
    }
    close(poller);
}

/* Request n is due n periods after `began`, and goes to the channels in turn. */
typedef struct schedule {
    double began, period;
    int timer;
    size_t planned_count, sent_count, answered_count;
    double *waits; /* by n */
} schedule;

static struct timespec timespec_of(double seconds) {
    return (struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
}

static schedule schedule_start(double seconds, size_t rate) {
    schedule plan = {.period = 1 / (double)rate,
                     .timer = timerfd_create(CLOCK_MONOTONIC, 0),
                     .planned_count = (size_t)ceil(seconds * (double)rate)};
    plan.waits = fatal_if_null(calloc(plan.planned_count, sizeof *plan.waits));
    plan.began = timing_wall_seconds();
    return plan;
}

/* Setting the timer also clears its event. */
static void send_due(drive *self, schedule *plan) {
    struct itimerspec next = {0};
    while (plan->sent_count < plan->planned_count) {
        double due = plan->began + (double)plan->sent_count * plan->period;
        if (due > timing_wall_seconds()) {
            next.it_value = timespec_of(due);
            break;
        }
        channel *to = &self->channels[plan->sent_count++ % self->channel_count];
        channel_send(to, script_take(&self->requests, 1), 1);
    }
    if (timerfd_settime(plan->timer, TFD_TIMER_ABSTIME, &next, NULL) != 0) {
        fatal("cannot set a timer: %s", strerror(errno));
    }
}

static void note_replies(drive *self, schedule *plan, size_t index) {
    channel *ready = &self->channels[index];
    channel_receive(ready);
    double elapsed = timing_wall_seconds() - plan->began;
    while (channel_take_reply(ready).length > 0) {
        size_t n = (ready->answered_count - 1) * self->channel_count + index;
        plan->waits[n] = elapsed - (double)n * plan->period;
        plan->answered_count++;
    }
}

void drive_at_rate(drive *self, size_t rate) {
    int poller = watch_channels(self);
    puts("started");
    fflush(stdout);
    schedule plan = schedule_start(self->seconds, rate);
    watch(poller, plan.timer, EPOLLIN, TAG_TIMER);
    watch(poller, STDIN_FILENO, EPOLLIN | EPOLLONESHOT, TAG_INPUT);
    send_due(self, &plan);
    while (plan.answered_count < plan.planned_count) {
        struct epoll_event events[MAX_EVENTS];
        for (int i = 0, count = await_events(poller, events); i < count; i++) {
            int tag = events[i].data.fd;
            if (tag == TAG_TIMER) {
                send_due(self, &plan);
            } else if (tag == TAG_INPUT) {
                plan.planned_count = plan.sent_count;
            } else {
                note_replies(self, &plan, (size_t)tag);
            }
        }
    }
    printf("%.9f %.9f %.9f\n", timing_percentile(plan.waits, plan.planned_count, 50),
           timing_percentile(plan.waits, plan.planned_count, 99),
           timing_percentile(plan.waits, plan.planned_count, 100));
    free(plan.waits);
    close(plan.timer);
    close(poller);
}
