/* Linked into the programs under ThreadSanitizer alone.
 *
 * libuv closes sockets by a raw system call, which the sanitizer does not see. When openat, which it does not see
 * either, then gives that number to another thread, it reports a race between the file and the dead socket. */
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ARGUMENTS_MAX = 6 };

long syscall(long sysno, ...)
{
    long words[ARGUMENTS_MAX];
    va_list list;
    va_start(list, sysno);
    for (int index = 0; index < ARGUMENTS_MAX; index++) {
        words[index] = va_arg(list, long);
    }
    va_end(list);
    if (sysno == SYS_close) {
        return close((int)words[0]);
    }
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
}
