/* How a request's or a reply's body is encoded. docs/api.md has the layout of a packed one. */
#ifndef PROTO_BASE_BODY_FORM_H
#define PROTO_BASE_BODY_FORM_H

typedef enum body_form {
    BODY_JSON,
    BODY_PACKED,
} body_form;

#define PACKED_MEDIA_TYPE "application/vnd.aabbd.packed"

#endif
