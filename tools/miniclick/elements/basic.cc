// Elements that count, print, edit or drop packets, whatever their protocol.
#include "standard.hh"
#include <algorithm>
#include <cstdio>

namespace miniclick {
namespace {

class Null : public Standard {
  public:
    const char* class_name() const override { return "Null"; }
};

class Idle : public Standard {
  public:
    const char* class_name() const override { return "Idle"; }
    const char* port_count() const override { return "-/-"; }
    void push(int, Packet* packet) override { packet->kill(); }
};

class Discard : public Standard {
  public:
    const char* class_name() const override { return "Discard"; }
    const char* port_count() const override { return PORTS_1_0; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        return Args(conf, this, errh).needs_click("ACTIVE BURST").complete();
    }

    void add_handlers() override {
        add_readable("count", _count);
        add_reset("reset_counts");
    }

    void push(int, Packet* packet) override {
        ++_count;
        packet->kill();
    }

  private:
    void reset() override { _count = 0; }
    uint64_t _count = 0;
};

class Counter : public Standard {
  public:
    const char* class_name() const override { return "Counter"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        return Args(conf, this, errh).needs_click("COUNT_CALL BYTE_COUNT_CALL").complete();
    }

    void add_handlers() override {
        add_readable("count", _count);
        add_readable("byte_count", _byte_count);
        add_reset("reset");
        add_reset("reset_counts");
    }

    void push(int, Packet* packet) override {
        ++_count;
        _byte_count += packet->length();
        output(0).push(packet);
    }

  private:
    void reset() override { _count = _byte_count = 0; }
    uint64_t _count = 0, _byte_count = 0;
};

class Strip : public Standard {
  public:
    const char* class_name() const override { return "Strip"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        return Args(conf, this, errh).read_mp("LENGTH", _length).complete();
    }

    Packet* simple_action(Packet* packet) override {
        packet->pull(_length);
        return packet;
    }

  private:
    unsigned _length = 0;
};

class Truncate : public Standard {
  public:
    const char* class_name() const override { return "Truncate"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        Args args(conf, this, errh);
        return args.read_mp("LENGTH", _length).read("EXTRA_LENGTH", _note_extra).complete();
    }

    Packet* simple_action(Packet* packet) override {
        uint32_t excess = packet->length() - std::min(packet->length(), _length);
        if (_note_extra)
            packet->set_anno_u32(extra_length_anno, packet->anno_u32(extra_length_anno) + excess);
        packet->take(excess);
        return packet;
    }

  private:
    unsigned _length = 0;
    bool _note_extra = true;
};

class StoreData : public Standard {
  public:
    const char* class_name() const override { return "StoreData"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        Args args(conf, this, errh);
        args.read_mp("OFFSET", _offset).read_mp("DATA", _data);
        return args.needs_click("MASK GROW").complete();
    }

    Packet* simple_action(Packet* packet) override {
        if (packet->length() <= _offset)
            return packet;
        WritablePacket* copy = packet->uniqueify();
        if (copy)
            memcpy(copy->data() + _offset, _data.data(),
                   std::min<uint32_t>(_data.length(), copy->length() - _offset));
        return copy;
    }

  private:
    unsigned _offset = 0;
    String _data;
};

class Print : public Standard {
  public:
    const char* class_name() const override { return "Print"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        Args args(conf, this, errh);
        args.read_p("LABEL", _label).read_p("MAXLENGTH", _max_length);
        args.read("CONTENTS", WordArg(), _contents).read("TIMESTAMP", _timestamp);
        if (args.read("ACTIVE", _active).needs_click("PRINTANNO CPU HEADROOM").complete() < 0)
            return -1;
        _contents = _contents.lower();
        if (bool wanted = false; BoolArg::parse(_contents, wanted))
            _contents = wanted ? "hex" : "none";
        if (_contents != "hex" && _contents != "ascii" && _contents != "none")
            return errh->error("CONTENTS must be NONE, HEX or ASCII");
        return 0;
    }

    void add_handlers() override { add_writable("active", _active); }

    Packet* simple_action(Packet* packet) override {
        if (!_active)
            return packet;
        char time[40] = "";
        if (const Timestamp& stamp = packet->timestamp_anno(); _timestamp) {
            bool coarse = stamp.nsec() % 1000 == 0;
            snprintf(time, sizeof time, "%lld.%0*u: ", static_cast<long long>(stamp.sec()),
                     coarse ? 6 : 9, coarse ? stamp.usec() : stamp.nsec());
        }
        click_chatter("%s%s%s%4u%s", _label.c_str(), _label ? ": " : "", time, packet->length(),
                      contents(packet).c_str());
        return packet;
    }

  private:
    String contents(const Packet* packet) const {
        // A negative MAXLENGTH turns into more than any packet's length.
        uint32_t length = std::min<uint32_t>(packet->length(), _max_length);
        if (_contents == "none" || _max_length == 0)
            return {};
        String text = " | ";
        bool hex = _contents == "hex";
        for (uint32_t i = 0; i < length; ++i) {
            unsigned char byte = packet->data()[i];
            if (hex ? i > 0 && i % 4 == 0 : i % 8 == 0)
                text += ' ';
            if (hex)
                (text += "0123456789abcdef"[byte >> 4]) += "0123456789abcdef"[byte & 15];
            else
                text += static_cast<char>(byte >= ' ' && byte <= '~' ? byte : '.');
        }
        return text;
    }

    String _label, _contents = "hex";
    int _max_length = 24;
    bool _timestamp = false, _active = true;
};

EXPORT_ELEMENT(Null)
EXPORT_ELEMENT(Idle)
EXPORT_ELEMENT(Discard)
EXPORT_ELEMENT(Counter)
EXPORT_ELEMENT(Strip)
EXPORT_ELEMENT(Truncate)
EXPORT_ELEMENT(StoreData)
EXPORT_ELEMENT(Print)

} // namespace
} // namespace miniclick
