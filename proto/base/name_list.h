/* Names for a message, separated by commas. Zero is the empty list. */
#ifndef PROTO_BASE_NAME_LIST_H
#define PROTO_BASE_NAME_LIST_H

#include <stdio.h>
#include <string.h>

typedef struct name_list {
    char text[400];
} name_list;

/* What does not fit is cut. */
static inline void name_list_add(name_list *list, const char *name) {
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used > 0 ? ", " : "", name);
}

#endif
