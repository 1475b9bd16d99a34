/* Answers the tasks that are about all the sets that their caller sees. For a worker. Each finishes
 * its task. */
#ifndef SERVER_ENGINE_READ_LISTING_H
#define SERVER_ENGINE_READ_LISTING_H

#include "server/engine/read/reads.h"

void listing_answer_sets(const read_path *path, task *request);
/* Of the sets that are in memory. It loads none. */
void listing_answer_stats(const read_path *path, task *request);

#endif
