/* Doubly linked lists whose links lie inside their members, so that nothing here allocates or
 * fails. The owner of a list does the locking.
 *
 * Zero a list or a link to start it. A list that has members must not be copied. */
#ifndef CORE_MEMORY_LIST_H
#define CORE_MEMORY_LIST_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>

/* All zero while it is in no list. */
typedef struct aabb_link {
    struct aabb_link *previous, *next;
} aabb_link;

/* The sentinel and the members form a circle, so a member can leave without naming its list. The
 * sentinel of an empty list is all zero. */
typedef struct aabb_list {
    aabb_link sentinel;
} aabb_list;

/* The struct whose `member` is at `pointer`, which is not NULL. */
#define AABB_CONTAINER_OF(pointer, type, member)                                                   \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Declares `link` and runs it through the list. The body may take `link` out of the list, or free
 * it, but must leave the other members in place. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `link` is a name that it declares. */
#define AABB_LIST_FOR_EACH(link, list)                                                             \
    for (aabb_link *link = aabb_list_first(list), *link##_next;                                    \
         link && (link##_next = aabb_list_next(list, link), true); link = link##_next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool aabb_link_is_listed(const aabb_link *link) {
    return link->next != NULL;
}

static inline bool aabb_list_is_empty(const aabb_list *list) {
    return list->sentinel.next == NULL;
}

/* NULL if the list is empty. */
static inline aabb_link *aabb_list_first(const aabb_list *list) {
    return list->sentinel.next;
}

/* NULL if the list is empty. */
static inline aabb_link *aabb_list_last(const aabb_list *list) {
    return list->sentinel.previous;
}

/* NULL after the last. */
static inline aabb_link *aabb_list_next(const aabb_list *list, const aabb_link *link) {
    return link->next == &list->sentinel ? NULL : link->next;
}

static inline void aabb_link_join(aabb_link *before, aabb_link *after) {
    before->next = after;
    after->previous = before;
}

/* `link` is in no list. */
static inline void aabb_list_push_front(aabb_list *list, aabb_link *link) {
    assert(!aabb_link_is_listed(link));
    aabb_link_join(link, aabb_list_is_empty(list) ? &list->sentinel : aabb_list_first(list));
    aabb_link_join(&list->sentinel, link);
}

/* `link` is in no list. */
static inline void aabb_list_push_back(aabb_list *list, aabb_link *link) {
    assert(!aabb_link_is_listed(link));
    aabb_link_join(aabb_list_is_empty(list) ? &list->sentinel : aabb_list_last(list), link);
    aabb_link_join(link, &list->sentinel);
}

/* Takes `link` out of its list, if it is in one. */
static inline void aabb_list_remove(aabb_link *link) {
    if (link->previous != link->next) {
        aabb_link_join(link->previous, link->next);
    } else if (link->next) {
        *link->next = (aabb_link){0}; /* only the sentinel is left */
    }
    *link = (aabb_link){0};
}

/* NULL if the list is empty. */
static inline aabb_link *aabb_list_pop_front(aabb_list *list) {
    aabb_link *first = aabb_list_first(list);
    if (first) {
        aabb_list_remove(first);
    }
    return first;
}

/* Moves all of `from` to the back of `to`. */
static inline void aabb_list_move_all(aabb_list *to, aabb_list *from) {
    if (!aabb_list_is_empty(from)) {
        aabb_link *last = aabb_list_is_empty(to) ? &to->sentinel : aabb_list_last(to);
        aabb_link_join(last, aabb_list_first(from));
        aabb_link_join(aabb_list_last(from), &to->sentinel);
        *from = (aabb_list){0};
    }
}

#endif
