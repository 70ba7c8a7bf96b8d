// Knows what really happened to each packet, and judges each delivery against the promise.
#pragma once
#include "test/attack/promise.hh"
#include "test/attack/setting.hh"

namespace attack {

/// A broken promise.
struct Breach : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class Referee {
  public:
    Referee(const Setting& setting, const Promise& promise)
        : _setting(setting), _promise(promise) {}

    /// Each of these gets a packet that has our header.
    void sent(const Name& source, Bytes packet);
    void accepted(const Name& router, Bytes packet);
    /// Throws a Breach. `path_confirmed` is false if an audit found that the packet deviated.
    void delivered(Bytes arriving, Bytes emitted, bool path_confirmed);

  private:
    /// A packet's sequence number, and all of it that no router may change.
    using Identity = std::pair<u32, Bytes>;

    struct Visit {
        Name router;
        Identity identity;
    };

    Promise::Sight sight() const;
    /// What a visit must have in common with a packet to count as that packet's.
    Bytes token_of(const Datagram& packet) const;

    void check_origin(const Name& source, const Identity& identity);
    /// What is wrong with these visits as a journey over `route`, or null.
    const char* fault_on(const Route& route, const std::vector<Visit>& visits,
                         const Identity& identity, bool in_order) const;
    void check_path(const Name& source, const Datagram& packet, const Identity& identity);

    const Setting& _setting;
    const Promise _promise;
    std::map<std::pair<Name, Identity>, int> _undelivered; // sent, less delivered
    std::map<Bytes, std::vector<Visit>> _visits;           // by token, in the order of time
};

} // namespace attack
