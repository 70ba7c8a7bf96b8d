// A role is what one node does to packets under one scheme. An element drives it burst by burst.
#pragma once
#include "lib/base/random.hh"
#include "lib/base/text.hh"
#include "lib/wire/datagram.hh"

namespace pathval {

class Keyring;

enum Port : u16 {
    accepted_output = 0,
    reply_output = 2,   // control messages that a destination makes
    handoff_output = 3, // control messages for the source on a destination's host
    control_input = 1,
};

/// What a role gets from its caller: the time, scratch space and buffers. Each thread has its own.
class Context : public Allocated {
  public:
    virtual ~Context() = default;

    /// Makes the packet writable, with `headroom` free bytes ahead of it; `data` may move.
    /// When memory runs out it rejects the packet and returns false.
    virtual bool reserve(Datagram& packet, u32 headroom) = 0;
    /// Hands back packets that the role held, each with its verdict.
    virtual void release(Burst packets) = 0;

    /// Makes a packet of `length` bytes, to be filled in and given to send().
    [[nodiscard]] virtual bool create(Datagram& packet, u32 length) = 0;
    /// Makes a copy of a packet, to be given to send().
    [[nodiscard]] virtual bool duplicate(const Datagram& packet, Datagram& copy) = 0;
    virtual void send(Datagram& packet) = 0;

    /// Space for one call, so that stack frames stay small. Its contents are undefined.
    template <class T>
    T& scratch() {
        static_assert(sizeof(T) <= sizeof _scratch, "raise the size of the scratch space");
        return *reinterpret_cast<T*>(_scratch);
    }

    u64 now = 0; // wall-clock milliseconds
    Random random;
    /// A role sets this once it has left new session keys in its node's state.
    bool learnt_keys = false;

  private:
    alignas(cache_line) u8 _scratch[48 << 10];
};

/// A role that holds packets is ticked this often in each TIMEOUT. Counting ticks and not reading
/// the clock keeps a stalled process or a stepped clock from timing packets out.
constexpr u32 ticks_per_timeout = 4;

/// Several threads may be in process() and tick() at once. The other calls run alone.
class Role : public Allocated {
  public:
    virtual ~Role() = default;

    /// Gives a verdict to each of 1 to max_burst packets that came by one input.
    /// They come marked as accepted, and a rejected one stays as it
    /// came. Only sources, forwarders and tamperers may get packets that are not writable.
    virtual void process(Burst burst, Context& context) = 0;

    /// The most bytes that it adds to a packet.
    virtual u32 overhead() const { return 0; }

    /// Writes a warning about its settings, if they deserve one.
    virtual void advise(Text&) const {}

    /// Whether packets may leave it in any call but process(). FastClick must know that at start-up.
    virtual bool sends_later() const { return false; }
    /// Releases what has been held for too long.
    virtual void tick(Context&) {}
    /// Releases all that is held.
    virtual void flush(Context&) {}
    /// Whether a flush rejects packets that would pass once upstream nodes have flushed.
    virtual bool flush_is_lossy() const { return false; }

    /// How often it wants upkeep(), or 0.
    virtual u32 upkeep_ms() const { return 0; }
    /// Work that belongs off the packet path. It is called before the first packet too.
    virtual void upkeep(u64 /*now*/) {}
    /// Sends what is due. It follows each upkeep() but the first.
    virtual void remind(Context&) {}
    /// Follows Context::learnt_keys once the node's other roles have those keys, and is not alone.
    virtual void keys_shared(Context&) {}

    /// Takes over from a role of the same type and options that had older keys.
    virtual void inherit(Role&) {}

    /// The names of its own read handlers, separated by spaces.
    virtual Chars reports() const { return ""; }
    virtual void report(Chars /*name*/, Text& /*out*/) {}
    /// The names of its own write handlers. Reading a report of the same name runs the command first.
    virtual Chars commands() const { return ""; }
    virtual bool command(Chars /*name*/, Keyring&, Text& /*why*/) { return true; }
    /// Zeroes what the reports count.
    virtual void reset() {}
};

} // namespace pathval
