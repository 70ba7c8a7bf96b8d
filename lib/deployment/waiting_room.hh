// The packets that wait while an appliance looks at their copies.
#pragma once
#include "lib/core/secret_hash.hh"
#include "lib/wire/datagram.hh"

namespace pathval {

/// A ring of seats, which are filled in turn, and a hash table that finds a seat by the digest of
/// its packet's copy. The caller has the lock.
class WaitingRoom {
  public:
    /// False when memory runs out.
    [[nodiscard]] bool allocate(u32 capacity);

    /// Whether the next seat in the ring is still taken. Its packet is then the oldest.
    bool is_full() const { return _span == _seats.size(); }
    bool is_empty() const { return _span == 0; }

    /// It must not be full.
    void add(const Datagram& packet, const Digest& digest, u32 tick);
    /// Takes out the oldest packet that has this digest. False if there is none.
    [[nodiscard]] bool take(const Digest& digest, Datagram& packet);

    /// These two are for a room that is not empty.
    u32 tick_of_oldest() const { return _seats[_oldest].since; }
    Datagram take_oldest();

  private:
    static constexpr u32 no_seat = ~0U;

    struct Seat {
        Datagram packet;
        Digest digest;
        u32 since; // in ticks
        u32 next;  // in its bucket
        bool is_taken;
    };
    /// A list of seats, from the oldest to the newest.
    struct Bucket {
        u32 first = no_seat;
        u32 last = no_seat;
    };

    Bucket& bucket_of(const Digest& digest);
    Datagram vacate(Bucket& bucket, u32 number, u32 previous);

    Array<Seat> _seats;
    Array<Bucket> _buckets;
    SecretHash _hash;
    u32 _oldest = 0; // a seat that is taken, unless the room is empty
    u32 _span = 0;   // the seats from that one to the newest, with the vacant ones between
};

} // namespace pathval
