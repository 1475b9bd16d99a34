/* The PostgreSQL that postgres.sh has started for this program. Everything here fails the test if
 * it cannot do its job, and returns what lives until the test ends. */
#ifndef TESTS_CLUSTER_DATABASE_H
#define TESTS_CLUSTER_DATABASE_H

/* What daemons and `sql` connect to: the primary, and then any standby that this test added. */
const char *database_url(void);
const char *database_password(void);

/* Runs statements on a connection of their own. Returns the last one's first value, or "". */
__attribute__((format(printf, 1, 2))) const char *sql(const char *format, ...);
/* Asks until the answer is true. */
void await_sql(const char *condition);

/* A fixture: the primary is running, waits for no standby, has no schema of ours, and has no
 * settings for the role. */
void database_reset(void);
/* Such as "crash primary"; see postgres.sh. */
void database_do(const char *command);
/* Returns once a recovery has ended. */
void database_await_primary(void);
void database_add_standby(void);
/* Returns once the standby has all that has been committed. */
void database_await_replication(void);
/* Leaves only the standby in database_url, for a primary that is still running after a failover. */
void database_forget_primary(void);
/* Returns once commits wait for a standby, whether or not there is one, or no longer do. */
void database_require_standby(void);
void database_waive_standby(void);
/* Ends every connection of a daemon. */
void database_cut_connections(void);
/* Runs the statement in a transaction that lasts, with its locks, until database_unlock. */
void database_lock(const char *statement);
void database_unlock(void);
/* Returns the path of a backup, made as the manual says. */
const char *database_dump(void);
/* Puts such a backup in the place of the schema. The file may be gzipped. */
void database_restore(const char *path);
/* Returns once the database's clock has gone that far, for what must outlast one of its limits. */
void database_await_seconds(double seconds);
/* Returns once some daemon has tidied. */
void database_await_tidying(void);
/* Ages the log past the time for which replaced records are kept. */
void database_age_log(void);

#endif
