/* The file that names a listening Unix socket. */
#ifndef SERVER_NET_SOCKET_FILE_H
#define SERVER_NET_SOCKET_FILE_H

#include "server/net/address.h"

#include <sys/stat.h>

/* Binds the socket to the address and makes it listen. It replaces a socket file on which nothing
 * listens, and no other file. Returns NULL and fills `made`, or returns why it cannot. */
const char *socket_file_listen(int socket, const address *at, int backlog, struct stat *made);

/* Removes the file if it is still the one that was made. The socket must be open, which keeps a
 * successor's file from getting the same inode. Safe in a signal handler. */
void socket_file_remove(const address *at, const struct stat *made);

#endif
