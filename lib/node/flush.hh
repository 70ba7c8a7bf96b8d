// Emptying a chain of elements that hold packets.
#pragma once
#include "lib/base/memory.hh"

namespace pathval {

/// An element that may hold packets.
class Flushable {
  public:
    virtual u64 held() = 0;
    virtual void flush() = 0;
    /// Gives its role the packets that wait for their turn, which only the kernel has. held() and
    /// flush() leave those out. Returns whether there were any.
    virtual bool empty_inbox() { return false; }
    /// As in Holder.
    virtual bool flush_is_lossy() = 0;

  protected:
    ~Flushable() = default;
};

/// Flushes the elements until none holds a packet. If packets keep coming, it gives up.
void flush_all(Span<Flushable* const> elements);
/// The same for those that lose no packet by it.
void flush_without_loss(Span<Flushable* const> elements);

} // namespace pathval
