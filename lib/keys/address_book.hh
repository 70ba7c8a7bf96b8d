#pragma once
#include "lib/keys/topology.hh"

namespace pathval {

/// Finds the node that an address belongs to, by the longest prefix.
class AddressBook {
  public:
    [[nodiscard]] bool add(const NodeAddress& address) {
        NodeId* const owner = _owners.insert(address.prefix);
        if (owner)
            *owner = address.node;
        return owner &&
               (_lengths.contains(address.prefix.bits) || _lengths.push(address.prefix.bits));
    }

    [[nodiscard]] bool add_all(const Topology& topology) {
        for (const NodeAddress& address : topology.addresses())
            if (!add(address))
                return false;
        return true;
    }

    /// Whether one of the node's prefixes matches, even if another node has a longer one.
    bool is_within(const Address& address, NodeId node) const {
        for (const u8 bits : _lengths) {
            const NodeId* const found = _owners.find({address.masked(bits), bits});
            if (found && *found == node)
                return true;
        }
        return false;
    }

    /// Nobody, if no prefix matches.
    NodeId owner(const Address& address) const {
        NodeId found = nobody;
        u32 longest = 0;
        for (const u8 bits : _lengths)
            if (const NodeId* const node =
                    bits >= longest ? _owners.find({address.masked(bits), bits}) : nullptr)
                found = *node, longest = bits;
        return found;
    }

  private:
    Map<AddressPrefix, NodeId> _owners;
    Array<u8> _lengths; // of the prefixes in _owners
};

} // namespace pathval
