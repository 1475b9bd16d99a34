#include "proto/openapi/writer.h"

#include "proto/json/write.h"

#include <ctype.h>
#include <stdio.h>

static void start(api_writer *to, const char *name) {
    if (name) {
        json_write_name(&to->out, name);
    } else {
        json_write_comma(&to->out);
    }
}

void api_open(api_writer *to, const char *name, char bracket) {
    start(to, name);
    buffer_append_char(&to->out, bracket);
}

void api_close(api_writer *to, char bracket) {
    buffer_append_char(&to->out, bracket);
}

void api_string(api_writer *to, const char *name, const char *text) {
    if (text) {
        start(to, name);
        json_write_string(&to->out, aabb_text_of(text));
    }
}

void api_number(api_writer *to, const char *name, double number) {
    start(to, name);
    json_write_number(&to->out, number);
}

static void append_with_double_quotes(buffer *out, const char *json) {
    for (const char *at = json; *at; at++) {
        bool in_word = at > json && isalpha((unsigned char)at[-1]) && isalpha((unsigned char)at[1]);
        buffer_append_char(out, (char)(*at == '\'' && !in_word ? '"' : *at));
    }
}

void api_json(api_writer *to, const char *name, const char *json) {
    start(to, name);
    append_with_double_quotes(&to->out, json);
}

void api_quoted_json(api_writer *to, const char *name, const char *json) {
    buffer text = {0};
    append_with_double_quotes(&text, json);
    start(to, name);
    json_write_string(&to->out, buffer_text(&text));
    to->out.failed |= text.failed;
    buffer_free(&text);
}

void api_ref(api_writer *to, const char *section, const char *entry) {
    start(to, "$ref");
    buffer_printf(&to->out, "\"#/components/%s/%s\"", section, entry);
}

void api_ref_object(api_writer *to, const char *name, const char *section, const char *entry) {
    api_open(to, name, '{');
    api_ref(to, section, entry);
    api_close(to, '}');
}

void api_add_component(api_writer *to, component wanted) {
    component *known = (component *)to->components.bytes;
    for (size_t i = 0; i < to->components.length / sizeof *known; i++) {
        if (strcmp(known[i].name, wanted.name) == 0) {
            known[i].gains_revision |= wanted.gains_revision;
            if (known[i].type != wanted.type) {
                problem_set(to->error, PROBLEM_BAD_VALUE, "two types are named %s", wanted.name);
            }
            return;
        }
    }
    buffer_append(&to->components, (aabb_text){(const char *)&wanted, sizeof wanted});
}

const component *api_component_at(const api_writer *to, size_t index) {
    return index < to->components.length / sizeof(component)
               ? (const component *)to->components.bytes + index
               : NULL;
}

identifier identifier_of(const char *prefix, const char *snake_case, const char *suffix) {
    identifier words = {{0}};
    size_t length = 0;
    for (const char *at = snake_case; *at && length + 1 < sizeof words.text; at++) {
        if (*at != '_') {
            bool starts_word = at == snake_case || at[-1] == '_';
            words.text[length++] = (char)(starts_word ? toupper((unsigned char)*at) : *at);
        }
    }
    identifier whole;
    snprintf(whole.text, sizeof whole.text, "%s%.*s%s", prefix, (int)length, words.text, suffix);
    return whole;
}
