// Preloaded into a test's child, where it makes the system fail as the variable FAIL says.

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_asked(const char *failure) {
    return strcmp(getenv("FAIL"), failure) == 0;
}

static int is_output(int fd) {
    struct stat found;
    return fstat(fd, &found) == 0 && S_ISREG(found.st_mode) && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static int fail(int error) {
    errno = error;
    return -1;
}

int close(int fd) {
    int fails = is_asked("close") && is_output(fd);
    int closed = syscall(SYS_close, fd);
    return fails ? fail(EDQUOT) : closed;
}

int fsync(int fd) {
    return is_asked("fsync") && is_output(fd) ? fail(EDQUOT) : syscall(SYS_fsync, fd);
}

// The variable AT says which rename fails or is killed, counting from 1.
int rename(const char *from, const char *to) {
    static int count;
    if (++count == atoi(getenv("AT"))) {
        if (is_asked("kill")) raise(SIGKILL);
        if (is_asked("rename")) return fail(EIO);
    }
    return syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}
