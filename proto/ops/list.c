#include "proto/ops/list.h"

#define OP_DECLARATION(name) extern const op_kind name##_op;
#define OP_ADDRESS(name) &name##_op,

OP_LIST(OP_DECLARATION)

const op_kind *const op_list[OP_COUNT] = {OP_LIST(OP_ADDRESS)};

const char *op_list_name(size_t index) {
    return op_list[index]->name;
}

const value_type *op_list_request(size_t index) {
    return op_list[index]->request;
}
