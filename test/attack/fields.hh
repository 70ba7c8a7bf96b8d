// Parts of a packet that the attacker moves about. It knows IP and our prefix, and no scheme's layout.
#pragma once
#include "test/attack/world.hh"

namespace attack {

struct Field {
    enum class Area { ip, header, payload };

    Area area;
    u32 offset, size;

    /// Its bytes in a packet: fewer, or none, where the area ends.
    Span<u8> in(Bytes& packet) const;
    std::string name() const;
};

/// Copies a field from each of `donors` to the packet in the same place, starting over if they run out.
void move_field(const Field& field, Packets donors, Packets& packets);
/// The same, but with XOR.
void xor_field(const Field& field, Packets donors, Packets& packets);

void set_hop(Packets& packets, u32 hop);

/// Picks fields: by guessing, and by what it has seen routers change.
class FieldPicker {
  public:
    explicit FieldPicker(Random& random) : _random(random) {}

    void learn(Bytes before, Bytes after);

    Field any_field(Bytes packet);
    Field any_byte(Bytes packet);

  private:
    Field ip_field(Bytes& packet);
    Field guessed_field(Bytes& packet);

    Random& _random;
    std::map<u32, std::vector<Field>> _changed; // by the header's size
};

} // namespace attack
