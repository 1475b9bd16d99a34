#include "server/cli/store_command.h"

#include "server/base/log.h"
#include "server/store/audit.h"
#include "server/store/embedded.h"
#include "server/store/shared.h"

#define SALVAGE_ADVICE "--salvage DIR saves the sets that are sound"

static bool back_up(const options *chosen) {
    problem error;
    if (!embedded_store_back_up(chosen->data, chosen->backup, &error)) {
        log_line(LOG_ERROR, "cannot back %s up to %s: %s%s", chosen->data, chosen->backup,
                 error.detail, error.is_damage ? "; " SALVAGE_ADVICE : "");
        return false;
    }
    log_line(LOG_INFO, "backed %s up to %s", chosen->data, chosen->backup);
    return true;
}

/* The URL may hold a password. */
static const char *name_of_source(const options *chosen) {
    return chosen->postgres ? "the database" : chosen->data;
}

static store *open_source(const options *chosen, audit *found, problem *error) {
    return chosen->postgres
               ? shared_store_open_read_only(chosen->postgres, error)
               : embedded_store_open_read_only(chosen->data, audit_listener(found), error);
}

static void close_store(store *opened) {
    if (opened) {
        opened->methods->close(opened);
    }
}

static bool check(const options *chosen, audit *found) {
    problem error;
    const char *name = name_of_source(chosen);
    store *source = open_source(chosen, found, &error);
    bool went_through = source && audit_run(found, source, NULL, &error);
    close_store(source);
    if (!went_through) {
        log_line(LOG_ERROR, "cannot check %s: %s", name, error.detail);
    } else if (found->damage_count > 0) {
        log_line(LOG_ERROR, "%s is damaged; " SALVAGE_ADVICE ", which number %zu", name,
                 found->set_count);
    } else {
        log_line(LOG_INFO, "%s is sound: %zu sets with %zu boxes", name, found->set_count,
                 found->box_count);
    }
    return went_through && found->damage_count == 0;
}

static bool copy_what_is_sound(audit *found, store *source, store *copy, problem *error) {
    if (!audit_run(found, source, copy, error)) {
        return false;
    }
    if (found->set_count == 0 && found->damage_count > 0) {
        return problem_set(error, PROBLEM_UNAVAILABLE, "no set is sound");
    }
    return embedded_store_finish_copy(copy, error);
}

static bool salvage(const options *chosen, audit *found) {
    problem error;
    const char *name = name_of_source(chosen);
    store *source = open_source(chosen, found, &error);
    store *copy = source ? embedded_store_begin_copy(chosen->salvage, &error) : NULL;
    bool saved = copy && copy_what_is_sound(found, source, copy, &error);
    close_store(copy);
    close_store(source);
    if (!saved) {
        log_line(LOG_ERROR, "cannot salvage %s into %s: %s", name, chosen->salvage, error.detail);
        return false;
    }
    log_line(found->damage_count > 0 ? LOG_WARN : LOG_INFO,
             "salvaged %zu sets with %zu boxes from %s into %s, %s", found->set_count,
             found->box_count, name, chosen->salvage,
             found->damage_count > 0 ? "without what is named above" : "which was all");
    return true;
}

bool store_command_run(const options *chosen) {
    if (chosen->backup) {
        return back_up(chosen);
    }
    audit found = {0};
    bool succeeded = chosen->check ? check(chosen, &found) : salvage(chosen, &found);
    audit_free(&found);
    return succeeded;
}
