// Nodes that the attacker runs itself, from the product's own code and the keys that it has.
#pragma once
#include "test/attack/world.hh"

#include <memory>

namespace attack {

/// In the insider's place stands a node with the stolen key file. In any other place stands one
/// whose file has the right shape, but the insider's secrets or random ones. That is worth trying:
/// it gets all unkeyed fields right, and it works wherever a secret is shared too widely.
class Impostors {
  public:
    Impostors(World& world, const Setting& setting, Random& random);

    Packets feed(const Name& node, const Name& from, const Packets& packets);

  private:
    struct Impostor {
        NodeKeys keys;
        NodeState state;
        Own<Role> role;
    };

    std::unique_ptr<Impostor> make_impostor(const Name& node);
    void guess_key(const KeyName& name, Array<u8>& key);

    World& _world;
    const Name _insider;
    Random& _random;
    std::vector<Bytes> _stolen; // each secret in the insider's file, of the current epoch
    std::map<Name, std::unique_ptr<Impostor>> _impostors;
};

} // namespace attack
