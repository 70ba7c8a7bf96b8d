#pragma once
#include <cassert>
#include <cerrno>
#include <cstdint>
#include <cstring>

#define CLICK_RAND_MAX 0x7FFFFFFFU

/// Prints a line on standard error. The format is that of ErrorHandler.
void click_chatter(const char* format, ...);
/// A number from 0 to CLICK_RAND_MAX. Not fit for cryptography.
uint32_t click_random();
inline unsigned click_current_cpu_id() {
    return 0;
}
inline unsigned click_max_cpu_ids() {
    return 1;
}
