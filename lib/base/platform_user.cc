// The platform at user level.
#include "lib/base/platform.hh"
#include "lib/base/text.hh"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

namespace pathval {

void* allocate(usize bytes) {
    void* memory = nullptr;
    if (posix_memalign(&memory, cache_line, bytes) != 0)
        return nullptr;
    zero_bytes(memory, bytes);
    return memory;
}

void deallocate(void* memory, usize bytes) {
    if (memory)
        wipe(memory, bytes);
    std::free(memory);
}

u64 wall_clock_ms() {
    timespec now{};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return u64(now.tv_sec) * 1000 + u32(now.tv_nsec) / 1000000;
}

void yield_processor() {
    sched_yield();
}

bool read_file(const char* path, usize limit, Text& content, Text& why) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail(why, std::strerror(errno));
    char chunk[4096];
    ssize_t got = 0;
    while (content.size() <= limit && (got = read(file, chunk, sizeof chunk)) > 0)
        content << Chars(chunk, got);
    const int error = errno;
    close(file);
    wipe(chunk, sizeof chunk);
    if (got < 0)
        return fail(why, std::strerror(error));
    if (content.size() > limit)
        return fail(why, "larger than the limit of ", limit >> 20, " MiB");
    return content.complete() || out_of_memory(why);
}

} // namespace pathval
