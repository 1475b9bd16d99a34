/* assimp crashes on some files, never ends on others, and takes all memory for yet others. Between
 * these calls a crash, or too much processor time, ends the program with a message and status 1,
 * and an allocation past a limit fails. The limits grow with the file. One thread at a time. */
#ifndef TOOLS_IMPORT_ASSIMP_GUARD_H
#define TOOLS_IMPORT_ASSIMP_GUARD_H

#include "tools/import/reader.h"

void guard_begin(const source_file *file);
void guard_end(void);

#endif
