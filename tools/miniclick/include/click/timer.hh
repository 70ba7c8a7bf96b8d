#pragma once
#include <click/element.hh>

/// Calls its element's run_timer() once, when it expires.
class Timer {
  public:
    explicit Timer(Element* element) : _element(element) {}
    Timer(const Timer&) = delete;
    ~Timer() { unschedule(); }

    void initialize(const void* /*element or router*/) { _initialized = true; }
    bool scheduled() const { return _scheduled; }
    void schedule_after(const Timestamp& delay);
    void unschedule();

    /// For the driver: fires the timers that are due, and returns the time until the next one,
    /// or `limit` if that is less.
    static Timestamp run_due(Timestamp limit);

  private:
    Element* _element;
    Timestamp _expiry;
    bool _initialized = false;
    bool _scheduled = false;
};
