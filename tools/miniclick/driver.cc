// The main loop, and the queue of pending timers.
#include "driver.hh"
#include <click/timer.hh>
#include <algorithm>
#include <csignal>

using namespace miniclick;

namespace {

/// A signal that arrives just before a sleep is noticed after at most this long.
constexpr int longest_sleep_msec = 100;

volatile sig_atomic_t interrupted = 0;

/// The first signal stops the driver. A second one kills a process that is stuck on a pipe.
void catch_signals() {
    struct sigaction action = {};
    action.sa_handler = [](int) { interrupted = 1; };
    action.sa_flags = SA_RESTART | SA_RESETHAND;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    signal(SIGPIPE, SIG_IGN);
}

bool is_simulation() {
    return Timestamp::warp_class() == Timestamp::warp_simulation;
}

/// Waits for the next timer, or for a signal if there is none.
void idle(std::optional<Timestamp> until_timer) {
    if (until_timer && is_simulation()) {
        Timestamp::move_simulation_on(*until_timer);
        return;
    }
    const Timestamp longest = Timestamp::make_msec(longest_sleep_msec);
    const Timestamp pause = std::min(until_timer.value_or(longest), longest);
    if (!pause)
        return;
    const timespec time = {pause.sec(), pause.nsec()};
    nanosleep(&time, nullptr);
}

} // namespace

void Timer::schedule_after(const Timestamp& delay) {
    assert(_initialized);
    unschedule();
    _place = _pending.emplace(Timestamp::now_steady() + delay, this);
    _scheduled = true;
}

void Timer::unschedule() {
    if (_scheduled)
        _pending.erase(_place);
    _scheduled = false;
}

std::optional<Timestamp> Timer::run_due() {
    if (_pending.empty())
        return {};
    const Timestamp now = Timestamp::now_steady();
    if (now < _pending.begin()->first)
        return _pending.begin()->first - now;
    while (!_pending.empty()) {
        const auto [expiry, timer] = *_pending.begin();
        if (now < expiry)
            break;
        timer->unschedule();
        timer->_element->run_timer(timer);
    }
    return Timestamp();
}

bool Driver::keep_running() {
    while (_stop_requests > 0 || interrupted) {
        if (!on_stop)
            return false;
        const bool go_on = on_stop();
        if (!go_on)
            return false;
        --_stop_requests;
    }
    return !next_config;
}

void Driver::run() {
    catch_signals();
    while (keep_running()) {
        const std::optional<Timestamp> until_timer = Timer::run_due();
        bool has_worked = false;
        for (Task* task : _tasks) {
            if (!task->runnable || !task->signal.active())
                continue;
            if (!keep_running())
                return;
            task->run_task();
            has_worked = true;
        }
        if (!has_worked)
            idle(until_timer);
        else if (is_simulation()) // or a task that never rests would keep all timers waiting
            Timestamp::move_simulation_on(Timestamp::make_nsec(1));
    }
}
