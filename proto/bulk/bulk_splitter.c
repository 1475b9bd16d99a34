#include "proto/bulk/bulk_splitter.h"

#include "proto/base/limits.h"
#include "proto/json/pointer.h"

/* Each reading function takes what it uses off the front of the piece. */
static aabb_text take(aabb_text *piece, size_t bytes) {
    aabb_text taken = {piece->bytes, bytes};
    *piece = (aabb_text){piece->bytes + bytes, piece->length - bytes};
    return taken;
}

static bool fail_at(uint64_t line, problem *error) {
    error->line = line;
    return false;
}

static bool hold(bulk_splitter *splitter, aabb_text text, problem *error) {
    buffer_append(&splitter->held, text);
    if (splitter->held.failed || !splitter->held.bytes) {
        problem_no_memory(error);
        return fail_at(bulk_splitter_line(splitter), error);
    }
    return true;
}

/* Items */

typedef enum scan_end {
    SCAN_NEEDS_MORE,
    SCAN_CLOSED,
    SCAN_OPEN_STRING,
} scan_end;

static const bool is_structural[256] = {['{'] = true, ['}'] = true,  ['['] = true, [']'] = true,
                                        ['"'] = true, ['\\'] = true, ['\n'] = true};

/* Follows strings and brackets until the item closes, and shortens `text` to what it read. */
static scan_end scan_item(bulk_splitter *splitter, aabb_text *text) {
    unsigned depth = splitter->depth;
    bool in_string = splitter->in_string;
    size_t escaped_at = splitter->escaped ? 0 : SIZE_MAX;
    for (size_t i = 0; i < text->length; i++) {
        char c = text->bytes[i];
        if (!is_structural[(uint8_t)c]) {
            continue;
        }
        if (c == '\n') {
            if (in_string) {
                text->length = i;
                return SCAN_OPEN_STRING;
            }
            splitter->newlines++;
        } else if (in_string) {
            if (i != escaped_at) {
                in_string = c != '"';
                escaped_at = c == '\\' ? i + 1 : escaped_at;
            }
        } else if (c == '"') {
            in_string = true;
        } else if (c == '{' || c == '[') {
            depth++;
        } else if (c != '\\' && --depth == 0) {
            text->length = i + 1;
            return SCAN_CLOSED;
        }
    }
    splitter->depth = depth;
    splitter->in_string = in_string;
    splitter->escaped = escaped_at == text->length;
    return SCAN_NEEDS_MORE;
}

static uint64_t next_index(const bulk_splitter *splitter) {
    return splitter->place == BULK_AFTER_COMMA ? splitter->span.index + 1 : 0;
}

static void begin_item(bulk_splitter *splitter) {
    splitter->reading = BULK_READING_ITEM;
    splitter->any_value = true;
    splitter->depth = 0;
    splitter->in_string = splitter->escaped = false;
    splitter->span.line = bulk_splitter_line(splitter);
    splitter->span.in_array = splitter->place != BULK_OUTSIDE_ARRAYS;
    splitter->span.index = next_index(splitter);
}

static bool end_item(bulk_splitter *splitter, aabb_text json, problem *error) {
    splitter->reading = BULK_READING_GAP;
    splitter->place = splitter->span.in_array ? BULK_AFTER_ITEM : BULK_OUTSIDE_ARRAYS;
    splitter->span.json = json;
    splitter->held.length = 0;
    return splitter->sink(splitter->context, &splitter->span, error);
}

static bool read_item(bulk_splitter *splitter, aabb_text *piece, problem *error) {
    size_t allowed = LIMIT_BULK_ITEM_BYTES - splitter->held.length;
    aabb_text text = {piece->bytes, piece->length < allowed ? piece->length : allowed};
    scan_end end = scan_item(splitter, &text);
    take(piece, text.length);
    if (end != SCAN_CLOSED || splitter->held.length > 0) {
        if (!hold(splitter, text, error)) {
            return false;
        }
        text = buffer_text(&splitter->held);
    }
    if (end == SCAN_CLOSED) {
        return end_item(splitter, text, error);
    }
    if (end == SCAN_OPEN_STRING) {
        bulk_fault_open_string(text, error);
        return fail_at(bulk_splitter_line(splitter), error);
    }
    if (text.length == LIMIT_BULK_ITEM_BYTES) {
        bulk_fault_oversized(text, error);
        return fail_at(splitter->span.line, error);
    }
    return true;
}

/* Stray text is gathered before it is judged, so that the message does not depend on where the
 * pieces were cut. */

static bool fail_on_stray(bulk_splitter *splitter, problem *error) {
    bulk_fault_stray(buffer_text(&splitter->held), splitter->place, splitter->inflated, error);
    if (error->kind == PROBLEM_BAD_VALUE && splitter->place != BULK_OUTSIDE_ARRAYS) {
        json_pointer_add_index(error, next_index(splitter));
    }
    return fail_at(bulk_splitter_line(splitter), error);
}

static bool read_stray(bulk_splitter *splitter, aabb_text *piece, problem *error) {
    char c = piece->bytes[0];
    if (c == '\n' || c == '\r' || splitter->held.length == BULK_EXCERPT_BYTES) {
        return fail_on_stray(splitter, error);
    }
    if (!hold(splitter, take(piece, 1), error)) {
        return false;
    }
    /* A byte order mark may start the body, or each of the files that were joined to make it. */
    if (splitter->place == BULK_OUTSIDE_ARRAYS &&
        aabb_text_equals(buffer_text(&splitter->held), TEXT("\xEF\xBB\xBF"))) {
        splitter->held.length = 0;
        splitter->reading = BULK_READING_GAP;
    }
    return true;
}

/* Gaps */

/* Returns whether `c` is white space or punctuation that belongs here. */
static bool pass_gap_byte(bulk_splitter *splitter, char c) {
    bulk_place place = splitter->place;
    if (c == '\n') {
        splitter->newlines++;
    } else if (c == '[' && place == BULK_OUTSIDE_ARRAYS) {
        splitter->place = BULK_AFTER_BRACKET;
        splitter->array_line = bulk_splitter_line(splitter);
        splitter->any_value = true;
    } else if (c == ',' && place == BULK_AFTER_ITEM) {
        splitter->place = BULK_AFTER_COMMA;
        splitter->comma_line = bulk_splitter_line(splitter);
    } else if (c == ']' && (place == BULK_AFTER_BRACKET || place == BULK_AFTER_ITEM)) {
        splitter->place = BULK_OUTSIDE_ARRAYS;
    } else {
        return c == ' ' || c == '\t' || c == '\r';
    }
    return true;
}

static bool read_gap(bulk_splitter *splitter, aabb_text *piece, problem *error) {
    char c = piece->bytes[0];
    if (pass_gap_byte(splitter, c)) {
        take(piece, 1);
    } else if (c == '{' && splitter->place != BULK_AFTER_ITEM) {
        begin_item(splitter);
    } else if (c == ']' && splitter->place == BULK_AFTER_COMMA) {
        problem_set(error, PROBLEM_BAD_JSON,
                    "a trailing comma follows the array's last item; JSON does not allow that");
        return fail_at(splitter->comma_line, error);
    } else {
        splitter->reading = BULK_READING_STRAY;
    }
    return true;
}

bool bulk_splitter_feed(bulk_splitter *splitter, aabb_text piece, problem *error) {
    bool ok = true;
    while (ok && piece.length > 0) {
        switch (splitter->reading) {
        case BULK_READING_GAP:
            ok = read_gap(splitter, &piece, error);
            break;
        case BULK_READING_ITEM:
            ok = read_item(splitter, &piece, error);
            break;
        case BULK_READING_STRAY:
            ok = read_stray(splitter, &piece, error);
            break;
        }
    }
    return ok;
}

bool bulk_splitter_finish(bulk_splitter *splitter, problem *error) {
    if (splitter->reading == BULK_READING_STRAY) {
        return fail_on_stray(splitter, error);
    }
    if (splitter->reading == BULK_READING_ITEM) {
        bulk_fault_unclosed(buffer_text(&splitter->held), error);
        return fail_at(splitter->span.line, error);
    }
    if (splitter->place != BULK_OUTSIDE_ARRAYS) {
        problem_set(error, PROBLEM_BAD_JSON,
                    "the array that starts on this line is never closed: the body is cut short, "
                    "or lacks its last \"]\"");
        return fail_at(splitter->array_line, error);
    }
    if (!splitter->any_value) {
        problem_set(error, PROBLEM_BAD_JSON, "the body is empty; to load no items, send []");
        return fail_at(1, error);
    }
    return true;
}

void bulk_splitter_free(bulk_splitter *splitter) {
    buffer_free(&splitter->held);
}
