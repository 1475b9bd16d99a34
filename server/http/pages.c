#include "server/http/pages.h"

#define HTML "text/html; charset=utf-8"
#define SCRIPT "text/javascript; charset=utf-8"
#define VIEWER "server/viewer/"

/* tools/mk/product.mk rebuilds this file when any of these changes. */
#define VIEWER_FILES(X)                                                                            \
    X(index, html, HTML)                                                                           \
    X(style, css, "text/css; charset=utf-8")                                                       \
    X(icon, svg, "image/svg+xml")                                                                  \
    X(address_bar, js, SCRIPT)                                                                     \
    X(answer_text, js, SCRIPT)                                                                     \
    X(api, js, SCRIPT)                                                                             \
    X(awake_clock, js, SCRIPT)                                                                     \
    X(camera, js, SCRIPT)                                                                          \
    X(click_selection, js, SCRIPT)                                                                 \
    X(controls, js, SCRIPT)                                                                        \
    X(curl, js, SCRIPT)                                                                            \
    X(dom, js, SCRIPT)                                                                             \
    X(finder, js, SCRIPT)                                                                          \
    X(inspector, js, SCRIPT)                                                                       \
    X(json_text, js, SCRIPT)                                                                       \
    X(link, js, SCRIPT)                                                                            \
    X(look, js, SCRIPT)                                                                            \
    X(look_panel, js, SCRIPT)                                                                      \
    X(main, js, SCRIPT)                                                                            \
    X(mirror, js, SCRIPT)                                                                          \
    X(notice, js, SCRIPT)                                                                          \
    X(overlay, js, SCRIPT)                                                                         \
    X(pacing, js, SCRIPT)                                                                          \
    X(pick, js, SCRIPT)                                                                            \
    X(probe, js, SCRIPT)                                                                           \
    X(queries, js, SCRIPT)                                                                         \
    X(query_drawings, js, SCRIPT)                                                                  \
    X(query_form, js, SCRIPT)                                                                      \
    X(query_handles, js, SCRIPT)                                                                   \
    X(query_panel, js, SCRIPT)                                                                     \
    X(renderer, js, SCRIPT)                                                                        \
    X(scene, js, SCRIPT)                                                                           \
    X(sets, js, SCRIPT)                                                                            \
    X(shaders, js, SCRIPT)                                                                         \
    X(standing_read, js, SCRIPT)                                                                   \
    X(stats_panel, js, SCRIPT)                                                                     \
    X(status, js, SCRIPT)                                                                          \
    X(stream, js, SCRIPT)                                                                          \
    X(tab_order, js, SCRIPT)                                                                       \
    X(vector, js, SCRIPT)                                                                          \
    X(view, js, SCRIPT)

/* The assembler copies the file in, so the build needs no generator. */
#define EMBED(symbol, source)                                                                      \
    __asm__(".pushsection .rodata\n" #symbol "_begin: .incbin \"" source "\"\n" #symbol            \
            "_end: .popsection");                                                                  \
    extern const char symbol##_begin[] __attribute__((visibility("hidden")));                      \
    extern const char symbol##_end[] __attribute__((visibility("hidden")));

#define EMBED_VIEWER_FILE(stem, suffix, type)                                                      \
    EMBED(page_##stem##_##suffix, VIEWER #stem "." #suffix)
#define VIEWER_ROW(stem, suffix, type)                                                             \
    {VIEWER #stem "." #suffix, type, page_##stem##_##suffix##_begin, page_##stem##_##suffix##_end},

EMBED(page_openapi, "proto/openapi.json")
VIEWER_FILES(EMBED_VIEWER_FILE)

static const page openapi = {"proto/openapi.json", "application/json", page_openapi_begin,
                             page_openapi_end};
static const page viewer_files[] = {VIEWER_FILES(VIEWER_ROW)};

const page *page_for(const route *to) {
    if (to->kind == ROUTE_OPENAPI) {
        return &openapi;
    }
    /* The first is at / alone, because its links are relative. */
    if (to->id_length == 0) {
        return &viewer_files[0];
    }
    for (size_t i = 1; i < sizeof viewer_files / sizeof *viewer_files; i++) {
        if (aabb_text_equals(route_id(to), aabb_text_of(viewer_files[i].source + strlen(VIEWER)))) {
            return &viewer_files[i];
        }
    }
    return NULL;
}

aabb_text page_body(const page *self) {
    size_t length = (size_t)((uintptr_t)self->end - (uintptr_t)self->begin);
    return (aabb_text){self->begin, length - (length > 0 && self->begin[length - 1] == '\n')};
}

/* Trusted Types make the browser refuse to parse any string as markup, whatever a script does. */
void page_write_headers(buffer *out) {
    buffer_append(out, TEXT("Content-Security-Policy: default-src 'none'; script-src 'self'; "
                            "style-src 'self'; img-src 'self'; connect-src 'self'; "
                            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                            "require-trusted-types-for 'script'; trusted-types 'none'\r\n"
                            "X-Content-Type-Options: nosniff\r\n"
                            "Cache-Control: no-cache\r\n"));
}
