#include "driver.hh"
#include <click/timer.hh>
#include <csignal>

namespace miniclick {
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

} // namespace

Driver& Driver::get() {
    static Driver driver;
    return driver;
}

bool Driver::set_manager(StopManager* manager) {
    if (!_manager)
        _manager = manager;
    return _manager == manager;
}

bool Driver::keep_running() {
    for (; _stop_requests > 0 || interrupted; --_stop_requests)
        if (!_manager || !_manager->on_stop())
            return false;
    return true;
}

void Driver::run() {
    catch_signals();
    while (keep_running()) {
        Timestamp pause = Timer::run_due(Timestamp::make_msec(longest_sleep_msec));
        for (Task* task : _tasks) {
            if (!task->runnable)
                continue;
            if (!keep_running())
                return;
            task->run_task();
            pause = {};
        }
        if (pause) {
            timespec time = {pause.sec(), pause.nsec()};
            nanosleep(&time, nullptr);
        }
    }
}

} // namespace miniclick
