// All that lib/ takes from the machine: types, memory, atomics, locks and the clock.
// It includes nothing, so that the same code compiles for Click's kernel driver.
#pragma once

namespace pathval {

using u8 = __UINT8_TYPE__;
using u16 = __UINT16_TYPE__;
using u32 = __UINT32_TYPE__;
using u64 = __UINT64_TYPE__;
using i32 = __INT32_TYPE__;
using i64 = __INT64_TYPE__;
using usize = __SIZE_TYPE__;

constexpr usize cache_line = 64;

#ifdef __KERNEL__
constexpr bool in_kernel = true;
#else
constexpr bool in_kernel = false;
#endif

/// Zeroed memory that starts on a cache line, or null. The kernel has large amounts only for a
/// handler's caller who holds no Lock.
void* allocate(usize bytes);
/// Wipes memory from allocate() and gives it back, so no secret outlives its owner.
void deallocate(void* memory, usize bytes);

/// Milliseconds since 1970, from a clock that is cheap to read and may lag by a few of them.
u64 wall_clock_ms();

inline void copy_bytes(void* to, const void* from, usize n) {
    __builtin_memcpy(to, from, n);
}
inline void move_bytes(void* to, const void* from, usize n) {
    __builtin_memmove(to, from, n);
}
inline void zero_bytes(void* to, usize n) {
    __builtin_memset(to, 0, n);
}
inline void xor_bytes(u8* to, const u8* from, usize n) {
    for (usize i = 0; i < n; ++i)
        to[i] ^= from[i];
}
/// Not for secrets: it stops at the first difference.
inline bool same_bytes(const void* a, const void* b, usize n) {
    return __builtin_memcmp(a, b, n) == 0;
}
/// Zeroes memory in a way that the optimiser must keep.
inline void wipe(void* memory, usize n) {
    zero_bytes(memory, n);
    __asm__ __volatile__("" : : "r"(memory) : "memory");
}

/// Starts to bring memory into the cache, and does not wait for it.
inline void prefetch(const void* memory, usize n) {
    const usize end = reinterpret_cast<usize>(memory) + n;
    const usize first_line = reinterpret_cast<usize>(memory) / cache_line * cache_line;
    for (usize line = first_line; line < end; line += cache_line) {
        __builtin_prefetch(
            reinterpret_cast<const void*>(line)); // NOLINT(performance-no-int-to-ptr)
        __asm__ __volatile__(""); // GCC drops a loop or a call that does nothing but prefetch
    }
}

template <class T>
constexpr T smaller(T a, T b) {
    return b < a ? b : a;
}
template <class T>
constexpr T larger(T a, T b) {
    return a < b ? b : a;
}
constexpr u32 rounded_up(u32 value, u32 unit) {
    return (value + unit - 1) / unit * unit;
}
constexpr u32 count_bits(u32 bits) {
    u32 count = 0;
    while (bits != 0) {
        bits &= bits - 1; // clears the lowest bit that is set
        ++count;
    }
    return count;
}
/// How far `to` lies ahead of `from` on a counter that wraps round at 2^32.
constexpr u32 wrapping_distance(u32 from, u32 to) {
    return to - from;
}
/// std::move.
template <class T>
constexpr T&& moved(T& value) {
    return static_cast<T&&>(value);
}

/// An integer that threads share. It orders nothing but itself.
template <class T>
class Atomic {
  public:
    T load() const { return __atomic_load_n(&_value, __ATOMIC_RELAXED); }
    void store(T value) { __atomic_store_n(&_value, value, __ATOMIC_RELAXED); }
    T exchange(T value) { return __atomic_exchange_n(&_value, value, __ATOMIC_RELAXED); }
    T fetch_add(T step) { return __atomic_fetch_add(&_value, step, __ATOMIC_RELAXED); }
    T fetch_sub(T step) { return __atomic_fetch_sub(&_value, step, __ATOMIC_RELAXED); }
    /// Stores `value` if the integer is still `expected`. If it is not, `expected` gets what it is.
    bool compare_exchange(T& expected, T value) {
        return __atomic_compare_exchange_n(&_value, &expected, value, false, __ATOMIC_RELAXED,
                                           __ATOMIC_RELAXED);
    }

  private:
    T _value{};
};

/// Tells other threads that something is ready: one that sees it raised sees all that came before.
class ReadyFlag {
  public:
    bool is_raised() const { return __atomic_load_n(&_raised, __ATOMIC_ACQUIRE); }
    void raise() { __atomic_store_n(&_raised, true, __ATOMIC_RELEASE); }

  private:
    bool _raised = false;
};

/// Lets another thread run while this one waits for a lock.
void yield_processor();

/// Call this between the steps of long work. The kernel takes the processor from nobody unasked, so
/// there a handler's caller who holds no Lock lets other threads have it for a while.
void let_others_run();

/// A spin lock whose holder may sleep, for making roles and changing keys. It is not recursive.
/// In the kernel only a handler sleeps, and Click holds its threads back meanwhile.
class SetupLock {
  public:
    void acquire() {
        while (__builtin_expect(__atomic_exchange_n(&_taken, true, __ATOMIC_ACQUIRE), false))
            while (__atomic_load_n(&_taken, __ATOMIC_RELAXED))
                yield_processor();
    }
    void release() { __atomic_store_n(&_taken, false, __ATOMIC_RELEASE); }

  private:
    bool _taken = false;
};

/// While this is held in the kernel, the holder stays on its processor and has it to itself:
/// no other thread or softirq runs there. The holder must not sleep. It is recursive.
struct Processor {
#ifdef __KERNEL__
    static void acquire();
    static void release();
#else
    static void acquire() {}
    static void release() {}
#endif
};

/// The spin lock of the packet path. It is not recursive, and its holder must not sleep.
class Lock {
  public:
    void acquire() {
        Processor::acquire();
        _lock.acquire();
    }
    void release() {
        _lock.release();
        Processor::release();
    }

  private:
    SetupLock _lock;
};

/// Holds a lock until the end of the scope.
template <class L>
class Guard {
  public:
    explicit Guard(L& lock) : _lock(lock) { _lock.acquire(); }
    ~Guard() { _lock.release(); }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

  private:
    L& _lock;
};

} // namespace pathval
