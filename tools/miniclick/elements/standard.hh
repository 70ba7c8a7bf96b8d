// What the standard elements share. Their manual pages are Click's.
#pragma once
#include <click/config.h>
#include <click/args.hh>
#include "../driver.hh"

namespace miniclick {

/// The annotation that counts the bytes cut off a packet, as by a capture's snapshot length.
constexpr int extra_length_anno = 28;

inline unsigned load16(const unsigned char* bytes) {
    return bytes[0] << 8 | bytes[1];
}
inline void store16(unsigned char* bytes, unsigned value) {
    bytes[0] = value >> 8;
    bytes[1] = value;
}

/// The IPv4 address at `bytes`.
inline IPAddress load_address(const unsigned char* bytes) {
    uint32_t address;
    memcpy(&address, bytes, sizeof address);
    return IPAddress(address);
}

/// An element, by default with one input and one output, whose handlers are its variables.
class Standard : public Element {
  public:
    const char* port_count() const override { return PORTS_1_1; }

  protected:
    template <typename T>
    void add_readable(const char* name, T& variable) {
        add_read_handler(
            name, [](Element*, void* data) { return String(*static_cast<T*>(data)); }, &variable);
    }

    template <typename T>
    void add_writable(const char* name, T& variable) {
        auto write = [](const String& text, Element* element, void* data, ErrorHandler* errh) {
            if (!DefaultArg<T>::parse(cp_uncomment(text), *static_cast<T*>(data)))
                return errh->error("syntax error");
            static_cast<Standard*>(element)->on_write();
            return 0;
        };
        add_readable(name, variable);
        add_write_handler(name, write, &variable);
    }

    /// A handler that calls reset().
    void add_reset(const char* name) {
        add_write_handler(name, [](const String&, Element* element, void*, ErrorHandler*) {
            static_cast<Standard*>(element)->reset();
            static_cast<Standard*>(element)->on_write();
            return 0;
        });
    }

    virtual void reset() {}
    /// Called after a handler has changed something.
    virtual void on_write() {}
};

} // namespace miniclick
