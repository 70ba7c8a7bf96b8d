#pragma once
#include <cstdint>

/// An IPv4 address, in network byte order.
class IPAddress {
  public:
    IPAddress() = default;
    explicit IPAddress(uint32_t address) : _address(address) {}
    uint32_t addr() const { return _address; }
    operator uint32_t() const { return _address; }

  private:
    uint32_t _address = 0;
};
