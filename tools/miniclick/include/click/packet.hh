#pragma once
#include <click/glue.hh>
#include <click/timestamp.hh>

class WritablePacket;

/// A window on a buffer that other packets may share, with annotations of its own.
class Packet {
  public:
    enum { default_headroom = 28, anno_size = 48 };

    /// Copies `data`, unless it is null. Returns null if memory is short.
    static WritablePacket* make(uint32_t headroom, const void* data, uint32_t length,
                                uint32_t tailroom);
    Packet* clone();
    void kill();

    const unsigned char* buffer() const { return reinterpret_cast<unsigned char*>(_buffer + 1); }
    const unsigned char* data() const { return _data; }
    const unsigned char* end_data() const { return _data + _length; }
    uint32_t length() const { return _length; }
    uint32_t headroom() const { return _data - buffer(); }
    /// As in Click, a clone counts as shared even after its original is gone.
    bool shared() const { return _is_clone || _buffer->users > 1; }

    /// Both copy the buffer if it is shared or too small. On failure they free the packet.
    [[nodiscard]] WritablePacket* uniqueify();
    [[nodiscard]] WritablePacket* push(uint32_t bytes);
    void pull(uint32_t bytes);
    void take(uint32_t bytes);

    bool has_mac_header() const { return _anno.mac; }
    void set_mac_header(const unsigned char* header) { _anno.mac = header; }
    void clear_mac_header() { _anno.mac = nullptr; }
    bool has_network_header() const { return _anno.network; }
    const unsigned char* network_header() const { return _anno.network; }
    int network_header_offset() const { return _anno.network - _data; }
    uint32_t network_header_length() const { return _anno.transport - _anno.network; }
    void set_network_header(const unsigned char* header, uint32_t length) {
        _anno.network = header;
        _anno.transport = header + length;
    }

    Packet* next() const { return _anno.next; }
    void set_next(Packet* next) { _anno.next = next; }
    const Timestamp& timestamp_anno() const { return _anno.timestamp; }
    void set_timestamp_anno(const Timestamp& time) { _anno.timestamp = time; }
    uint8_t* anno_u8() { return _anno.bytes; }
    const uint8_t* anno_u8() const { return _anno.bytes; }
    uint8_t anno_u8(int at) const { return _anno.bytes[at]; }
    void set_anno_u8(int at, uint8_t value) { _anno.bytes[at] = value; }
    uint32_t anno_u32(int at) const {
        uint32_t value;
        memcpy(&value, _anno.bytes + at, sizeof value);
        return value;
    }
    void set_anno_u32(int at, uint32_t value) { memcpy(_anno.bytes + at, &value, sizeof value); }
    /// Copies the annotation bytes and the timestamp, but no header positions.
    void copy_annotations(const Packet* from) {
        memmove(_anno.bytes, from->_anno.bytes, anno_size);
        _anno.timestamp = from->_anno.timestamp;
    }

  private:
    /// The bytes follow this header in memory.
    struct alignas(16) Buffer {
        uint32_t size;
        uint32_t users;
    };
    struct Annotations {
        uint8_t bytes[anno_size];
        Timestamp timestamp;
        const unsigned char* mac;
        const unsigned char* network;
        const unsigned char* transport;
        Packet* next;
    };

    static Buffer* allocate(uint64_t size);
    static void release(Buffer* buffer);
    WritablePacket* move_to_new_buffer(uint64_t more_headroom);

    Buffer* _buffer = nullptr;
    const unsigned char* _data = nullptr;
    uint32_t _length = 0;
    bool _is_clone = false;
    Annotations _anno{};
};

/// A packet that is the only user of its buffer.
class WritablePacket : public Packet {
  public:
    unsigned char* data() const { return const_cast<unsigned char*>(Packet::data()); }
};
