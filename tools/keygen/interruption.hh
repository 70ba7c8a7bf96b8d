// Ctrl-C and its like wait for a moment at which the folder can be left in order.
#pragma once
#include <csignal>
#include <initializer_list>

namespace keygen {

/// Unwinds the stack, so that destructors clear away what was begun.
struct Interrupted {};

/// While one exists, the signals that ask a process to end are held back.
class HeldSignals {
  public:
    HeldSignals() {
        sigemptyset(&_held);
        for (const int ending : {SIGINT, SIGTERM, SIGHUP})
            if (!is_ignored(ending))
                sigaddset(&_held, ending);
        sigprocmask(SIG_BLOCK, &_held, nullptr);
    }
    HeldSignals(const HeldSignals&) = delete;
    /// A signal that was held back ends the process now.
    ~HeldSignals() { sigprocmask(SIG_UNBLOCK, &_held, nullptr); }

    void throw_if_any() const {
        sigset_t pending;
        sigpending(&pending);
        sigandset(&pending, &pending, &_held);
        if (!sigisemptyset(&pending))
            throw Interrupted();
    }

  private:
    static bool is_ignored(int number) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        return action.sa_handler == SIG_IGN;
    }

    sigset_t _held{};
};

} // namespace keygen
