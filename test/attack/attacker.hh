// The attacker. It carries some packets along a route, and at each node makes a move at random.
#pragma once
#include "test/attack/fields.hh"
#include "test/attack/impostors.hh"

namespace attack {

class Attacker {
  public:
    Attacker(World& world, const Setting& setting, Random& random)
        : _world(world), _setting(setting), _random(random), _impostors(world, setting, random),
          _fields(random) {}

    /// One try. The referee throws a Breach if it wins.
    void attempt();

    /// The moves of the last try, in words.
    const std::vector<std::string>& moves() const { return _moves; }

  private:
    bool one_in(u32 odds) { return _random.below(odds) == 0; }
    void note(const std::string& move) { _moves.push_back(move); }

    Packets make_traffic(const Name& source, u32 count);
    Packets originate(u32 count);
    Packets any_seen();
    Packets feed(u32 hop, const Packets& packets);

    // Each move deals with the node at `hop`, and leaves in _hand what goes on to the next.
    void cross(u32 hop);
    void skip(u32 hop);
    void use_impostor(u32 hop);
    void smuggle(u32 hop);
    void disguise(u32 hop);
    void visit_later_router_first(u32 hop);
    void deal_with(u32 hop);

    void edit();
    Packets try_every_value(u32 hop);

    World& _world;
    const Setting& _setting;
    Random& _random;
    Impostors _impostors;
    FieldPicker _fields;

    std::vector<Packets> _seen; // on any link
    u64 _packets_swept = 0;

    Route _route;
    bool _is_ipv4 = false, _is_routed = false;
    Packets _hand;    // what the attacker wants delivered
    Packets _carrier; // other packets of the same source, which travel beside them
    std::vector<std::string> _moves;
};

} // namespace attack
