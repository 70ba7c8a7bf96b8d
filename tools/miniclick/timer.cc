// The queue of pending timers.
#include <click/timer.hh>
#include <algorithm>

namespace {

/// Sorted by expiry; timers that expire together fire in the order they were scheduled.
Vector<Timer*> pending;

} // namespace

void Timer::schedule_after(const Timestamp& delay) {
    assert(_initialized);
    unschedule();
    _expiry = Timestamp::now_steady() + delay;
    _scheduled = true;
    auto is_later = [&](const Timer* other) { return _expiry < other->_expiry; };
    pending.insert(std::find_if(pending.begin(), pending.end(), is_later), this);
}

void Timer::unschedule() {
    if (_scheduled)
        pending.erase(std::find(pending.begin(), pending.end(), this));
    _scheduled = false;
}

Timestamp Timer::run_due(Timestamp limit) {
    if (pending.empty())
        return limit;
    Timestamp now = Timestamp::now_steady();
    if (now < pending[0]->_expiry)
        return std::min(limit, pending[0]->_expiry - now);
    while (!pending.empty() && pending[0]->_expiry <= now) {
        Timer* timer = pending[0];
        timer->unschedule();
        timer->_element->run_timer(timer);
    }
    return {};
}
