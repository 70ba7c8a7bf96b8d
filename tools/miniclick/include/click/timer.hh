#pragma once
#include <click/element.hh>
#include <optional>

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

    /// For the driver: fires the timers that were due, or else returns the time until the next one.
    /// It returns nothing if none is scheduled.
    static std::optional<Timestamp> run_due();

  private:
    /// By expiry. Timers that expire together fire in the order they were scheduled.
    using Queue = std::multimap<Timestamp, Timer*>;
    static inline Queue _pending;

    Element* _element;
    Queue::iterator _place; // while it is scheduled
    bool _initialized = false;
    bool _scheduled = false;
};
