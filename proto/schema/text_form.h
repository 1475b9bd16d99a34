/* Values that come as one string, as Godot prints them. Safe on any thread. */
#ifndef PROTO_SCHEMA_TEXT_FORM_H
#define PROTO_SCHEMA_TEXT_FORM_H

#include <aabb/base.h>

/* Whether the text is `layout` with a coordinate for each # and any spaces between the parts. The
 * coordinates go to `numbers`, which may be partly filled on failure. */
bool text_form_read(aabb_text text, const char *layout, double *numbers);

#endif
