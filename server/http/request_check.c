#include "server/http/request_check.h"

#include "proto/base/decimal.h"

#include <inttypes.h>

enum {
    MAX_OPEN_BODY_BYTES = 1024
};

bool request_check_body(exchange *self, uint64_t bytes) {
    const engine_settings *settings = self->loop->settings;
    task *request = &self->task;
    /* Nobody needs a token to send these, so they must not be a way to fill memory. */
    if (bytes > MAX_OPEN_BODY_BYTES && route_rows[request->route.kind].open) {
        return problem_set(&request->problem, PROBLEM_TOO_LARGE, "this route takes no body");
    }
    /* A client may send the header with all its requests, so it is no fault without a body. */
    if (bytes > 0 && self->body_is_misplaced) {
        return problem_set(&request->problem, PROBLEM_BAD_REQUEST,
                           "only the routes of ops and batches take a body of " PACKED_MEDIA_TYPE
                           "; send JSON here, with another Content-Type");
    }
    bool bulk = route_is_bulk(&request->route);
    uint64_t limit = bulk ? settings->max_bulk_bytes : settings->max_body_bytes;
    if (bytes > limit) {
        return problem_set(&request->problem, PROBLEM_TOO_LARGE,
                           "the body is over the limit of %" PRIu64 " bytes (%s)", limit,
                           bulk ? "--max-bulk" : "--max-body");
    }
    return !request->body.failed || problem_no_memory(&request->problem);
}

static bool find_permitted_route(exchange *self, access_via via, const http_head *head) {
    const access_policy *policy = self->loop->access;
    task *request = &self->task;
    route *to = &request->route;
    if (!access_check_site(policy, via, head, &self->allowed_origin, &request->problem)) {
        return false;
    }
    /* Every path gets the same answer, so that a preflight tells nothing of routes. */
    if (head->method == METHOD_OPTIONS && self->allowed_origin) {
        *to = (route){.kind = ROUTE_PREFLIGHT};
        return true;
    }
    bool found = route_find(head->method, head->target, to, &request->problem);
    return access_check_token(policy, self->loop->index, head, to, &request->caller,
                              &request->problem) &&
           found;
}

static void choose_forms(exchange *self, const media_types *media) {
    task *request = &self->task;
    if (request->route.kind == ROUTE_OP) {
        request->body_form = media->content;
        request->reply_form = media_types_reply_form(media);
    } else {
        self->body_is_misplaced = media->content == BODY_PACKED;
    }
}

void request_check_head(exchange *self, access_via via, const http_head *head) {
    task *request = &self->task;
    self->head_only = head->method == METHOD_HEAD;
    self->is_http_1_0 = head->is_http_1_0;
    self->keep_alive = head->keep_alive;
    request->gzip = head->gzip;
    request->count = head->count;
    /* An id that is no revision is not kept, like any other, and so gets a snapshot. */
    aabb_text last_event = head->header[HEADER_LAST_EVENT_ID];
    if (last_event.bytes && !decimal_parse(last_event, &request->last_event_id)) {
        request->last_event_id = 0;
    }
    if (!find_permitted_route(self, via, head)) {
        return;
    }
    choose_forms(self, &head->media);
    if (route_take_headers(&request->route, head, &request->problem) &&
        request_check_body(self, head->content_length)) {
        request_key_set(&request->key, head, &request->caller, &request->problem);
    }
}
