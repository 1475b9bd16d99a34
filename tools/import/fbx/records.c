#include "tools/import/fbx/records.h"

#include "tools/import/fbx/encoding.h"

#include <math.h>

bool fbx_parse(aabb_text content, fbx_records *out) {
    const size_t magic_bytes = strlen(FBX_BINARY_MAGIC);
    bool is_binary =
        content.length >= magic_bytes && memcmp(content.bytes, FBX_BINARY_MAGIC, magic_bytes) == 0;
    const fbx_encoding *encoding = is_binary ? &fbx_binary : &fbx_text;
    LIST_ADD(*out, (fbx_record){.encoding = encoding});
    bool sound = encoding->parse(content, out);
    out->at[0].descendants = out->count - 1;
    return sound;
}

static const fbx_record *after(const fbx_record *record) {
    return record + 1 + record->descendants;
}

static const fbx_record *find(const fbx_record *from, const fbx_record *end, const char *name) {
    while (from < end && !aabb_text_equals(from->name, aabb_text_of(name))) {
        from = after(from);
    }
    return from < end ? from : NULL;
}

const fbx_record *fbx_child(const fbx_record *parent, const char *name) {
    return parent ? find(parent + 1, after(parent), name) : NULL;
}

const fbx_record *fbx_next(const fbx_record *parent, const fbx_record *child, const char *name) {
    return find(after(child), after(parent), name);
}

fbx_value fbx_value_at(const fbx_record *record, unsigned index) {
    aabb_text rest = record ? record->values : (aabb_text){0};
    fbx_value value;
    for (unsigned i = 0; rest.length > 0 && record->encoding->take_value(&rest, &value); i++) {
        if (i == index) {
            return value;
        }
    }
    return (fbx_value){{"", 0}, NAN};
}

bool fbx_value_is(const fbx_record *record, unsigned index, const char *text) {
    return aabb_text_equals(fbx_value_at(record, index).text, aabb_text_of(text));
}

bool fbx_numbers(const fbx_record *record, number_list *out) {
    out->count = 0;
    return !record || record->encoding->add_numbers(record, out);
}
