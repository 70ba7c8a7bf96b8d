// Elements that choose among their outputs.
#include "standard.hh"
#include "../text.hh"
#include <algorithm>

namespace miniclick {
namespace {

class Tee : public Standard {
  public:
    const char* class_name() const override { return "Tee"; }
    const char* port_count() const override { return "1/1-"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        int arms = noutputs();
        if (Args(conf, this, errh).read_p("N", arms).complete() < 0)
            return -1;
        return arms == noutputs() ? 0 : errh->error("N is %d, with %d outputs", arms, noutputs());
    }

    void push(int, Packet* packet) override {
        for (int port = 0; port < noutputs() - 1; ++port)
            if (Packet* copy = packet->clone())
                output(port).push(copy);
        output(noutputs() - 1).push(packet);
    }
};

class Switch : public Standard {
  public:
    const char* class_name() const override { return "Switch"; }
    const char* port_count() const override { return "1/-"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        if (Args(conf, this, errh).read_p("OUTPUT", _port).complete() < 0)
            return -1;
        return _port < noutputs() ? 0 : errh->error("output must be < %d", noutputs());
    }

    void add_handlers() override { add_writable("switch", _port); }
    void push(int, Packet* packet) override { checked_output_push(_port, packet); }

  private:
    void on_write() override { _port = _port < noutputs() ? _port : -1; }
    int _port = 0;
};

class RoundRobinSwitch : public Standard {
  public:
    const char* class_name() const override { return "RoundRobinSwitch"; }
    const char* port_count() const override { return "1/1-"; }
    void push(int, Packet* packet) override { output(_turn++ % noutputs()).push(packet); }

  private:
    uint64_t _turn = 0;
};

class RandomSample : public Standard {
  public:
    const char* class_name() const override { return "RandomSample"; }
    const char* port_count() const override { return PORTS_1_1X2; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        uint32_t drop = 0;
        bool has_drop = false;
        Args args(conf, this, errh);
        args.read_p("P", FixedPointArg(bits), _keep).read("SAMPLE", FixedPointArg(bits), _keep);
        args.read("DROP", FixedPointArg(bits), drop).read_status(has_drop);
        if (args.read("ACTIVE", _active).complete() < 0)
            return -1;
        if (has_drop)
            _keep = certain - drop;
        return _keep <= certain ? 0 : errh->error("sampling probability must be between 0 and 1");
    }

    void add_handlers() override {
        add_readable("drops", _drops);
        add_writable("active", _active);
    }

    void push(int, Packet* packet) override {
        bool dropped = _active && click_random() % certain >= _keep;
        _drops += dropped;
        checked_output_push(dropped, packet);
    }

  private:
    static constexpr uint32_t bits = 28, certain = 1 << bits;
    uint32_t _keep = UINT32_MAX;
    uint64_t _drops = 0;
    bool _active = true;
};

class Classifier : public Standard {
  public:
    const char* class_name() const override { return "Classifier"; }
    const char* port_count() const override { return "1/-"; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        if (conf.size() != noutputs())
            return errh->error("need %d arguments, one per output port", noutputs());
        for (String text : conf) {
            Vector<Clause>& pattern = _patterns.emplace_back();
            while (text && text != "-")
                if (!pattern.emplace_back().parse(cp_shift_spacevec(text)))
                    return errh->error("pattern %d: expected %<[!]OFFSET/HEX[%%MASK]%> or %<-%>",
                                       _patterns.size() - 1);
        }
        return 0;
    }

    void push(int, Packet* packet) override {
        auto holds = [&](const Clause& clause) { return clause.holds(packet); };
        int port = 0;
        while (port < noutputs() &&
               !std::all_of(_patterns[port].begin(), _patterns[port].end(), holds))
            ++port;
        checked_output_push(port, packet);
    }

  private:
    struct Clause {
        bool negated = false;
        uint64_t offset = 0;
        Vector<uint8_t> value, mask;

        bool parse(const String& text) {
            negated = text[0] == '!';
            int at = negated, percent = text.find_left('%');
            for (; is_digit(text[at]) && offset <= UINT32_MAX; ++at)
                offset = offset * 10 + (text[at] - '0');
            if (at == negated || text[at++] != '/')
                return false;
            String digits = text.substring(at, percent < 0 ? -1 : percent - at);
            String mask_digits = percent < 0 ? String(std::string(digits.length(), 'f'))
                                             : text.substring(percent + 1);
            if (!digits || digits.length() % 2 || digits.length() != mask_digits.length())
                return false;
            value.resize(digits.length() / 2);
            mask.resize(value.size());
            for (int i = 0; i < digits.length(); ++i) {
                int nibble = digits[i] == '?' ? 0 : hex_value(digits[i]);
                int care = digits[i] == '?' ? 0 : hex_value(mask_digits[i]);
                if (nibble < 0 || care < 0)
                    return false;
                value[i / 2] = value[i / 2] << 4 | (nibble & care);
                mask[i / 2] = mask[i / 2] << 4 | care;
            }
            return true;
        }

        bool holds(const Packet* packet) const {
            bool equal = offset + value.size() <= packet->length();
            for (int i = 0; equal && i < value.size(); ++i)
                equal = (packet->data()[offset + i] & mask[i]) == value[i];
            return equal != negated;
        }
    };

    Vector<Vector<Clause>> _patterns;
};

EXPORT_ELEMENT(Tee)
EXPORT_ELEMENT(Switch)
EXPORT_ELEMENT(RoundRobinSwitch)
EXPORT_ELEMENT(RandomSample)
EXPORT_ELEMENT(Classifier)

} // namespace
} // namespace miniclick
