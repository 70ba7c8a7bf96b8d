// MASK's forwarder. The header has no SessionID, so it finds the session by the route.
#include "lib/core/forwarder.hh"
#include "lib/mask/roles.hh"
#include "lib/mask/routes.hh"

namespace pathval::mask {
namespace {

class RouteForwarder : public Forwarder {
  public:
    bool load(const Setup& setup) {
        for (const Path& path : setup.paths()) {
            if (!_routes.add(path, variant_of(setup)))
                return false;
            if (!_ids.push(path.session))
                return false;
        }
        if (!Forwarder::load(setup))
            return false;
        return _reader.load(setup);
    }

  private:
    const SessionId* session_of(const Datagram& packet) const override {
        if (prefix_of(packet).size() < Header::size_for(1))
            return nullptr;
        RouteBuffer buffer;
        const Route route = _reader.read(packet, buffer);
        const u32 number = _routes.find(route);
        if (number >= _ids.size())
            return nullptr;
        return &_ids[number];
    }

    RouteReader _reader;
    RouteIndex _routes;
    Array<SessionId> _ids; // by the routes' numbers
};

} // namespace

const RoleType route_forwarder_role = role_type<RouteForwarder>(Duty::forwarder);

} // namespace pathval::mask
