/* A thread that does, ten times a second, what no request asks for. */
#ifndef SERVER_ENGINE_UPKEEP_HOUSEKEEPER_H
#define SERVER_ENGINE_UPKEEP_HOUSEKEEPER_H

#include "server/base/background_thread.h"
#include "server/engine/task/workers.h"

/* NULL if it cannot start. */
background_thread *housekeeper_start(engine *owner);

#endif
