#pragma once
#include <cassert>
#include <cerrno>
#include <cstdint>
#include <cstring>

/// Prints a line on standard error. The format is that of ErrorHandler.
void click_chatter(const char* format, ...);
inline unsigned click_current_cpu_id() {
    return 0;
}
inline unsigned click_max_cpu_ids() {
    return 1;
}
