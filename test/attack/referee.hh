// Knows what really happened to each packet, and judges each delivery against the promise.
#pragma once
#include "test/attack/promise.hh"
#include "test/attack/setting.hh"

namespace attack {

/// The ways to break a promise. Each completes "it delivered a packet, though ...".
constexpr const char* misaddressed = "it is addressed to someone other than the destination";
constexpr const char* from_nobody = "it has the address of no source";
constexpr const char* never_sent = "the host whose address it has never sent it";
constexpr const char* delivered_twice = "it was delivered before";
constexpr const char* other_payload = "a router saw another payload";
constexpr const char* out_of_order = "it crossed the routers out of order";
constexpr const char* skipped = "it skipped a router";
constexpr const char* off_route = "it took none of its source's routes";
constexpr const char* breaches[] = {misaddressed,  from_nobody,  never_sent, delivered_twice,
                                    other_payload, out_of_order, skipped,    off_route};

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
