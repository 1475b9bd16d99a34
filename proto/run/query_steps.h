/* Neighbouring queries of a batch, answered together as rows are. Failures are as in runner.h. */
#ifndef PROTO_RUN_QUERY_STEPS_H
#define PROTO_RUN_QUERY_STEPS_H

#include "proto/run/query.h"

/* For the `run_steps` of a query that is not sorted by id. */
bool query_run_steps(runner *run, op_steps *steps);

#endif
