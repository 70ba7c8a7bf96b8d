#include "lib/deployment/waiting_room.hh"

namespace pathval {

bool WaitingRoom::allocate(u32 capacity) {
    if (!_seats.extend(capacity))
        return false;
    return _buckets.extend(capacity);
}

WaitingRoom::Bucket& WaitingRoom::bucket_of(const Digest& digest) {
    return _buckets[_hash(digest.head) % _buckets.size()];
}

void WaitingRoom::add(const Datagram& packet, const Digest& digest, u32 tick) {
    const u32 number = (_oldest + _span) % _seats.size();
    ++_span;
    _seats[number] = {packet, digest, tick, no_seat, /*is_taken*/ true};

    Bucket& bucket = bucket_of(digest);
    if (bucket.last == no_seat)
        bucket.first = number;
    else
        _seats[bucket.last].next = number;
    bucket.last = number;
}

// `previous` is the seat before it in the bucket, if there is one.
Datagram WaitingRoom::vacate(Bucket& bucket, u32 number, u32 previous) {
    Seat& seat = _seats[number];
    if (previous == no_seat)
        bucket.first = seat.next;
    else
        _seats[previous].next = seat.next;
    if (bucket.last == number)
        bucket.last = previous;
    seat.is_taken = false;

    while (_span > 0 && !_seats[_oldest].is_taken) {
        _oldest = (_oldest + 1) % _seats.size();
        --_span;
    }
    return seat.packet;
}

bool WaitingRoom::take(const Digest& digest, Datagram& packet) {
    Bucket& bucket = bucket_of(digest);
    u32 previous = no_seat;
    for (u32 number = bucket.first; number != no_seat; number = _seats[number].next) {
        if (same_bytes(&_seats[number].digest, &digest, sizeof digest)) {
            packet = vacate(bucket, number, previous);
            return true;
        }
        previous = number;
    }
    return false;
}

// The oldest of all is also the first in its bucket.
Datagram WaitingRoom::take_oldest() {
    return vacate(bucket_of(_seats[_oldest].digest), _oldest, no_seat);
}

} // namespace pathval
