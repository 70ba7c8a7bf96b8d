// Elements that read and write classic pcap files.
#include "standard.hh"
#include <click/timer.hh>
#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace miniclick {
namespace {

constexpr uint32_t magic_usec = 0xA1B2C3D4, magic_nsec = 0xA1B23C4D, magic_pcapng = 0x0A0D0D0A;
enum : uint32_t { link_ether = 1, link_old_raw = 12, link_raw = 101, link_cooked = 113 };
enum : unsigned { type_ipv4 = 0x0800, type_vlan = 0x8100, type_ipv6 = 0x86DD };

struct FileHeader {
    uint32_t magic;
    uint16_t major, minor;
    uint32_t zone, accuracy, snaplen, link;
};

struct RecordHeader {
    uint32_t seconds, fraction, captured, length;
};

/// Sets the network header annotation if the frame holds IPv4 or IPv6.
bool mark_ip(Packet* packet, uint32_t link) {
    const unsigned char* frame = packet->data();
    uint32_t offset = link == link_ether ? 14 : link == link_cooked ? 16 : 0;
    if (packet->length() < offset + 20)
        return false;
    if (link == link_ether && load16(frame + offset - 2) == type_vlan)
        offset += 4;
    if (offset && load16(frame + offset - 2) != type_ipv4 &&
        load16(frame + offset - 2) != type_ipv6)
        return false;

    const unsigned char* ip = frame + offset;
    int version = ip[0] >> 4;
    uint32_t header_length = version == 4 ? (ip[0] & 15) * 4 : version == 6 ? 40 : 0;
    if (header_length < 20 || offset + header_length > packet->length())
        return false;
    packet->set_network_header(ip, header_length);
    if (version == 4)
        packet->set_dst_ip_anno(load_address(ip + 16));
    return true;
}

class FromDump : public Standard, public Task {
  public:
    const char* class_name() const override { return "FromDump"; }
    const char* port_count() const override { return "0/1-2"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        bool timing = false, mmap = false;
        Args args(conf, this, errh);
        args.read_mp("FILENAME", FilenameArg(), _filename).read_p("STOP", _stop);
        args.read("FORCE_IP", _force_ip).read("ACTIVE", _active);
        args.read("TIMING", timing).read("MMAP", mmap);
        args.needs_click("SAMPLE START START_AFTER END END_AFTER INTERVAL END_CALL FILEPOS");
        if (args.complete() < 0)
            return -1;
        return timing ? errh->error("TIMING needs Click") : 0;
    }

    void add_handlers() override {
        add_readable("count", _count);
        add_writable("active", _active);
        add_reset("reset_counts");
    }

    int initialize(ErrorHandler* errh) override {
        _fd = _filename == "-" ? dup(STDIN_FILENO) : open(_filename.c_str(), O_RDONLY);
        if (String fault = _fd < 0 ? String(strerror(errno)) : read_file_header())
            return errh->error("%s: %s", _filename.c_str(), fault.c_str());
        _timer.initialize(this);
        runnable = _active;
        Driver::get().add_task(this);
        return 0;
    }

    void cleanup(CleanupStage) override {
        if (_fd >= 0)
            close(_fd);
    }

    void run_task() override {
        RecordHeader record{};
        if (!buffer(sizeof record, false))
            return starve();
        memcpy(&record, &_bytes[_start], sizeof record);
        uint32_t captured = to_host(record.captured);
        if (captured > max_record)
            return finish("a packet's length is absurd; the file is damaged");
        if (!buffer(sizeof record + captured, false))
            return starve();
        const unsigned char* data = _bytes.data() + _start + sizeof record;
        _start += sizeof record + captured;
        emit(record, data);
    }

    void run_timer(Timer*) override { on_write(); }

  private:
    static constexpr uint32_t max_record = 1 << 18, read_size = 1 << 16;
    static constexpr int retry_usec = 250;

    uint32_t to_host(uint32_t field) const { return _swapped ? __builtin_bswap32(field) : field; }
    void reset() override { _count = 0; }
    void on_write() override { runnable = _active && !_finished; }

    /// Reads until `count` bytes are at hand. False at the end, or if a pipe has no more just now.
    bool buffer(size_t count, bool wait) {
        while (_end - _start < count && !_at_end) {
            pollfd request = {_fd, POLLIN, 0};
            if (!wait && poll(&request, 1, 0) <= 0)
                return false;
            _bytes.resize(std::max<size_t>(_bytes.size(), count + read_size));
            memmove(_bytes.data(), _bytes.data() + _start, _end - _start);
            _end -= _start;
            _start = 0;
            ssize_t got = read(_fd, &_bytes[_end], _bytes.size() - _end);
            _at_end = got <= 0;
            _errno = got < 0 ? errno : 0;
            _end += std::max<ssize_t>(got, 0);
        }
        return _end - _start >= count;
    }

    /// Returns what is wrong with the file, if anything.
    String read_file_header() {
        FileHeader header{};
        if (!buffer(sizeof header, true))
            return _errno ? strerror(_errno) : "not a tcpdump file (too short)";
        memcpy(&header, _bytes.data(), sizeof header);
        _start = sizeof header;
        if (header.magic == magic_pcapng)
            return "this is pcapng, not classic pcap; convert it with 'editcap -F pcap'";
        if (load16(_bytes.data()) == 0x1F8B || memcmp(_bytes.data(), "BZh", 3) == 0)
            return "a compressed file needs Click";
        _swapped = header.magic != magic_usec && header.magic != magic_nsec;
        _nsec_per_tick = to_host(header.magic) == magic_usec ? 1000 : 1;
        if (to_host(header.magic) != magic_usec && to_host(header.magic) != magic_nsec)
            return "not a tcpdump file (bad magic number)";
        _link = to_host(header.link) == link_old_raw ? link_raw : to_host(header.link);
        _force_ip |= _link == link_raw;
        if (_force_ip && _link != link_ether && _link != link_raw && _link != link_cooked)
            return "FORCE_IP takes Ethernet, raw IP or Linux cooked v1, not link type " +
                   String(_link);
        return {};
    }

    void emit(const RecordHeader& record, const unsigned char* data) {
        uint32_t length = to_host(record.length);
        Packet* original = Packet::make(0, data, std::min(to_host(record.captured), length), 0);
        if (!original)
            return;
        // Click's packets are clones of its file buffer, so elements must expect shared ones.
        Packet* packet = original->clone();
        original->kill();
        if (!packet)
            return;
        packet->set_timestamp_anno(Timestamp::make_nsec(to_host(record.seconds),
                                                        to_host(record.fraction) * _nsec_per_tick));
        packet->set_anno_u32(extra_length_anno, length - packet->length());
        packet->set_mac_header(packet->data());
        bool wanted = !_force_ip || mark_ip(packet, _link);
        _count += wanted;
        checked_output_push(wanted ? 0 : 1, packet);
    }

    void starve() {
        runnable = false;
        if (!_at_end)
            _timer.schedule_after(Timestamp::make_usec(retry_usec));
        else if (_errno)
            finish(strerror(_errno));
        else
            finish(_start < _end ? "the file is truncated in the middle of a packet" : nullptr);
    }

    void finish(const char* fault) {
        if (fault)
            click_chatter("%s: %s", _filename.c_str(), fault);
        runnable = false;
        _finished = true;
        if (_stop) {
            _active = false;
            Driver::get().request_stop();
        }
    }

    String _filename;
    bool _stop = false, _force_ip = false, _active = true;
    uint64_t _count = 0;
    Timer _timer{this};

    int _fd = -1, _errno = 0;
    /// The unread bytes are those from _start to _end.
    Vector<unsigned char> _bytes;
    size_t _start = 0, _end = 0;
    bool _at_end = false, _finished = false, _swapped = false;
    uint32_t _link = 0;
    int64_t _nsec_per_tick = 1;
};

class ToDump : public Standard {
  public:
    const char* class_name() const override { return "ToDump"; }
    const char* port_count() const override { return "1/0-1"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        Args args(conf, this, errh);
        args.read_mp("FILENAME", FilenameArg(), _filename).read_p("SNAPLEN", _snaplen);
        args.read_p("ENCAP", WordArg(), _encap).read("UNBUFFERED", _unbuffered);
        args.read("NANO", _nano).read("EXTRA_LENGTH", _add_extra);
        if (args.needs_click("USE_ENCAP_FROM").complete() < 0)
            return -1;
        if (_snaplen == 0)
            _snaplen = UINT32_MAX;
        bool known = _encap == "ETHER" || _encap == "IP";
        return known ? 0 : errh->error("ENCAP %s needs Click", _encap.c_str());
    }

    void add_handlers() override {
        add_readable("count", _count);
        add_reset("reset_counts");
    }

    int initialize(ErrorHandler* errh) override {
        _file = _filename == "-" ? stdout : fopen(_filename.c_str(), "wb");
        if (!_file)
            return errh->error("%s: %s", _filename.c_str(), strerror(errno));
        FileHeader header = {_nano ? magic_nsec : magic_usec, 2, 4, 0, 0, _snaplen, link_ether};
        if (_encap == "IP")
            header.link = link_raw;
        // Flushed at once, so that a reader at the other end of a pipe can start.
        check(fwrite(&header, sizeof header, 1, _file) == 1 && fflush(_file) == 0);
        return 0;
    }

    void cleanup(CleanupStage) override {
        if (_file)
            check((_file == stdout ? fflush(_file) : fclose(_file)) == 0);
    }

    void push(int, Packet* packet) override {
        Timestamp time = packet->timestamp_anno() ? packet->timestamp_anno() : Timestamp::now();
        RecordHeader record = {static_cast<uint32_t>(time.sec()), _nano ? time.nsec() : time.usec(),
                               std::min(packet->length(), _snaplen), packet->length()};
        if (_add_extra)
            record.length += packet->anno_u32(extra_length_anno);
        if (!_failed)
            check(fwrite(&record, sizeof record, 1, _file) == 1 &&
                  fwrite(packet->data(), 1, record.captured, _file) == record.captured &&
                  (!_unbuffered || fflush(_file) == 0));
        _count += !_failed;
        checked_output_push(0, packet);
    }

  private:
    void reset() override { _count = 0; }

    /// Reports the first failure, after which nothing more is written.
    void check(bool succeeded) {
        if (!succeeded && !_failed)
            click_chatter("%s: %s: %s", name().c_str(), _filename.c_str(), strerror(errno));
        _failed |= !succeeded;
    }

    String _filename, _encap = "ETHER";
    uint32_t _snaplen = 2000;
    bool _unbuffered = false, _nano = true, _add_extra = true, _failed = false;
    FILE* _file = nullptr;
    uint64_t _count = 0;
};

EXPORT_ELEMENT(FromDump)
EXPORT_ELEMENT(ToDump)

} // namespace
} // namespace miniclick
