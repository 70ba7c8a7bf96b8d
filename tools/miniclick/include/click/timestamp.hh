#pragma once
#include <cstdint>
#include <ctime>

#define TIMESTAMP_WARPABLE 1

/// A moment or a duration, in nanoseconds.
class Timestamp {
  public:
    static Timestamp now() { return read(CLOCK_REALTIME); }
    static Timestamp now_steady() { return read(CLOCK_MONOTONIC); }

    /// In a simulation both clocks stand still, until the driver moves them on.
    enum warp_class_type { warp_none, warp_simulation };
    static int warp_class() { return _simulated_nsec == 0 ? warp_none : warp_simulation; }
    /// These two are not in Click. The clocks start where Click's do.
    static void start_simulation() { _simulated_nsec = giga * giga; }
    static void move_simulation_on(Timestamp time) { _simulated_nsec += time._nsec; }

    static Timestamp make_nsec(int64_t sec, int64_t nsec) { return make_nsec(sec * giga + nsec); }
    static Timestamp make_usec(int64_t usec) { return make_nsec(usec * 1000); }
    static Timestamp make_msec(int64_t msec) { return make_usec(msec * 1000); }
    static Timestamp make_nsec(int64_t nsec) {
        Timestamp result;
        result._nsec = nsec;
        return result;
    }

    /// The whole seconds, and the fraction of a second.
    int64_t sec() const { return _nsec / giga; }
    uint32_t nsec() const { return _nsec % giga; }
    /// The whole value.
    int64_t nsecval() const { return _nsec; }
    int64_t msecval() const { return _nsec / 1000000; }

    explicit operator bool() const { return _nsec != 0; }
    Timestamp operator+(Timestamp other) const { return make_nsec(_nsec + other._nsec); }
    Timestamp operator-(Timestamp other) const { return make_nsec(_nsec - other._nsec); }
    bool operator<(Timestamp other) const { return _nsec < other._nsec; }

  private:
    static constexpr int64_t giga = 1000000000;
    static Timestamp read(clockid_t clock) {
        if (warp_class() == warp_simulation)
            return make_nsec(_simulated_nsec);
        timespec time{};
        clock_gettime(clock, &time);
        return make_nsec(time.tv_sec, time.tv_nsec);
    }

    static inline int64_t _simulated_nsec = 0;
    int64_t _nsec = 0;
};
