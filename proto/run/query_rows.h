/* The rows of any query. Failures are as in runner.h. */
#ifndef PROTO_RUN_QUERY_ROWS_H
#define PROTO_RUN_QUERY_ROWS_H

#include "proto/run/query.h"
#include "proto/run/row_options.h"

op_function query_run_rows;

#endif
