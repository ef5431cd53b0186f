#include "db/database.h"

#include "db/schema.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

struct database {
    sql_connection *sql;
    int descriptor; /* for claims. Closing it drops SQLite's own locks, so it outlives the connection */
    bool has_made_file;
    char path[];
};

enum { BUSY_POLL_MS = 10 };

/* Claims are locks on bytes far beyond any that SQLite uses. */
static const int64_t FIRST_CLAIM_BYTE = INT64_C(1) << 60;

/* All who may fill an empty file share a lock on this one, so that it is not removed under them. */
static const int64_t FILLING_BYTE = (INT64_C(1) << 60) - 1;

/* Places in SQLite's file header. */
enum { HEADER_BYTES = 100, WRITE_VERSION_AT = 18, USER_VERSION_AT = 60, APPLICATION_ID_AT = 68 };

static int64_t big_endian_32(const unsigned char *bytes)
{
    return (int32_t)((uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
                     bytes[3]);
}

/* SQLite may recover or checkpoint a file just by opening it, so it sees only those that are ours. */
static status check_header(const database *db, db_access access, bool *uses_log, message *why)
{
    struct stat about;
    if (fstat(db->descriptor, &about) != 0 || !S_ISREG(about.st_mode))
        return BAD_INPUT(why, "%s: expected a regular file", db->path);
    if (about.st_size == 0)
        return access == DB_CREATE ? STATUS_OK : BAD_INPUT(why, "%s: this database holds no study", db->path);
    unsigned char header[HEADER_BYTES] = {0};
    if (pread(db->descriptor, header, sizeof header, 0) < 0)
        return FAIL(STATUS_FAILED, why, "%s: %s", db->path, strerror(errno));
    *uses_log = header[WRITE_VERSION_AT] == 2;
    const bool is_sqlite = memcmp(header, "SQLite format 3", 16) == 0;
    return schema_check(db->path, is_sqlite ? big_endian_32(header + APPLICATION_ID_AT) : 0,
                        big_endian_32(header + USER_VERSION_AT), why);
}

/* Reading a write-ahead database makes files beside it. Where it has no log and they cannot be made, or
 * would be left behind, it is read as it lies. */
static bool is_frozen(const char *real_path)
{
    char other[PATH_MAX + 8];
    text_format(other, sizeof other, "%s-wal", real_path);
    return access(other, F_OK) != 0 && (access(real_path, W_OK) != 0 || access(dirname(other), W_OK) != 0);
}

/* By an escaped URI, so that no name means anything special to SQLite. */
static status connect_to_file(database *db, bool may_be_frozen, message *why)
{
    char real_path[PATH_MAX], uri[3 * PATH_MAX + 32] = "file:";
    if (!realpath(db->path, real_path))
        return FAIL(STATUS_FAILED, why, "%s: %s", db->path, strerror(errno));
    char *end = uri + strlen(uri);
    for (const unsigned char *c = (const unsigned char *)real_path; *c; c++, end += strlen(end))
        text_format(end, 4, isalnum(*c) || *c == '/' ? "%c" : "%%%02X", *c);
    if (may_be_frozen && is_frozen(real_path))
        text_format(end, 16, "?immutable=1");
    return sql_open(uri, db->path, &db->sql, why);
}

/* A write-ahead log needs memory that all its users share, which hosts on a network cannot. */
static bool is_on_network(int descriptor)
{
    static const uint32_t kinds[] = {0x6969 /* NFS */,        0xFF534D42 /* CIFS */, 0xFE534D42 /* SMB2 */,
                                     0x0BD00BD0 /* Lustre */, 0x47504653 /* GPFS */, 0x00C36400 /* Ceph */,
                                     0x65735546 /* FUSE */,   0x01021997 /* 9p */,   0x19830326 /* BeeGFS */};
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0)
        return true;
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

/* A power cut may cost the last few simulations, which `resume` repeats. Changing the journal mode does not
 * wait for other connections by itself. */
static status choose_journal(database *db, message *why)
{
    const char *pragmas = is_on_network(db->descriptor)
                              ? "PRAGMA journal_mode = DELETE"
                              : "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL";
    int code = sqlite3_exec(sql_handle(db->sql), pragmas, NULL, NULL, NULL);
    for (int waited_ms = 0; code == SQLITE_BUSY && waited_ms < SQL_BUSY_TIMEOUT_MS;
         waited_ms += BUSY_POLL_MS) {
        (void)sqlite3_sleep(BUSY_POLL_MS);
        code = sqlite3_exec(sql_handle(db->sql), pragmas, NULL, NULL, NULL);
    }
    return code == SQLITE_OK ? STATUS_OK : sql_failure(db->sql, why);
}

static status allow_checkpoint_on_close(database *db, bool is_allowed, message *why)
{
    const int code =
        sqlite3_db_config(sql_handle(db->sql), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !is_allowed, NULL);
    return code == SQLITE_OK ? STATUS_OK : sql_failure(db->sql, why);
}

/* The copy refuses writes, which would be lost with it. */
static status read_through_copy(database *db, message *why)
{
    sql_connection *file = db->sql;
    const status code = sql_open_copy(file, &db->sql, why);
    sql_close(file);
    TRY(code);
    TRY(schema_update(db->sql, why));
    return sql_script(db->sql, "PRAGMA query_only = ON", why);
}

static bool lock_filling(const database *db, int command, short type)
{
    return fcntl(db->descriptor, command,
                 &(struct flock){.l_type = type, .l_start = FILLING_BYTE, .l_len = 1}) == 0;
}

static void open_descriptor(database *db, db_access access)
{
    static const int modes[] = {[DB_READ] = O_RDONLY, [DB_WRITE] = O_RDWR, [DB_CREATE] = O_RDWR | O_CREAT};
    const int mode = modes[access] | O_CLOEXEC | O_NONBLOCK;
    db->descriptor = access == DB_CREATE ? open(db->path, mode | O_EXCL, 0666) : -1;
    db->has_made_file = db->descriptor >= 0;
    if (!db->has_made_file)
        db->descriptor = open(db->path, mode, 0666);
    if (db->descriptor >= 0 && access == DB_CREATE)
        (void)lock_filling(db, F_OFD_SETLKW, F_RDLCK); /* where there are no locks, nobody removes the file */
}

static void remove_if_never_filled(const database *db)
{
    struct stat about;
    if (db->has_made_file && lock_filling(db, F_OFD_SETLK, F_WRLCK) && fstat(db->descriptor, &about) == 0 &&
        about.st_size == 0)
        (void)unlink(db->path);
}

static status open_file(database *db, db_access access, message *why)
{
    open_descriptor(db, access);
    if (db->descriptor < 0 && errno == ENOENT && access != DB_CREATE)
        return BAD_INPUT(why, "%s: no such database; 'rocetune tune' makes one, and --db names another",
                         db->path);
    if (db->descriptor < 0)
        return FAIL(errno == ENOSPC || errno == EDQUOT ? STATUS_FAILED : STATUS_BAD_INPUT, why, "%s: %s",
                    db->path, strerror(errno));
    bool uses_log = false, is_current = false;
    TRY(check_header(db, access, &uses_log, why));
    TRY(connect_to_file(db, access == DB_READ && uses_log, why));

    /* The header may lag behind the log. The tables come first, so that it never lacks our marks. */
    TRY(allow_checkpoint_on_close(db, false, why));
    TRY(schema_is_current(db->sql, &is_current, why));
    if (!is_current && access != DB_READ)
        TRY(schema_update(db->sql, why));
    TRY(allow_checkpoint_on_close(db, true, why));
    if (access == DB_READ)
        return is_current ? STATUS_OK : read_through_copy(db, why);
    TRY(choose_journal(db, why));
    return sql_run(db->sql, PLAIN_SQL("PRAGMA foreign_keys = ON"), why);
}

status db_open(const char *path, db_access access, database **opened, message *why)
{
    const size_t path_bytes = strlen(path) + 1;
    database *db = calloc(1, sizeof *db + path_bytes);
    *opened = NULL;
    if (!db)
        return OUT_OF_MEMORY(why);
    memcpy(db->path, path, path_bytes);
    const status code = open_file(db, access, why);
    if (code == STATUS_OK)
        *opened = db;
    else
        db_close(db);
    return code;
}

void db_close(database *db)
{
    if (!db)
        return;
    sql_close(db->sql);
    remove_if_never_filled(db);
    if (db->descriptor >= 0)
        (void)close(db->descriptor);
    free(db);
}

sql_connection *db_sql(database *db)
{
    return db->sql;
}

const char *db_file_name(const database *db)
{
    return db->path;
}

status db_claim(database *db, int64_t claim, bool *is_ours, message *why)
{
    const struct flock byte = {.l_type = F_WRLCK, .l_start = FIRST_CLAIM_BYTE + claim, .l_len = 1};
    *is_ours = fcntl(db->descriptor, F_OFD_SETLK, &byte) == 0;
    if (*is_ours || errno == EAGAIN || errno == EACCES)
        return STATUS_OK;
    return FAIL(STATUS_FAILED, why, "%s: cannot lock it: %s", db->path, strerror(errno));
}
