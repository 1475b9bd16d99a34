#include "server/base/thread_role.h"

_Thread_local thread_role thread_role_current;
