// DriverManager: a straight-line program that calls handlers and waits.
#include "standard.hh"
#include "../text.hh"
#include <click/router.hh>
#include <click/timer.hh>
#include <cstdio>

namespace miniclick {
namespace {

class DriverManager : public Standard {
  public:
    DriverManager() : Standard("DriverManager", PORTS_0_0) {}

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        if (driver.on_stop)
            return errh->error("router has more than one driver script");
        driver.on_stop = [this] { return on_stop(); };
        if (conf.empty())
            conf.push_back("pause");
        for (const String& text : conf)
            if (text)
                compile(text, errh);
        _timer.initialize(this);
        _timer.schedule_after({});
        return errh->nerrors() ? -1 : 0;
    }

    void run_timer(Timer*) override {
        resume();
        // A manager that has ended refuses the next request, which ends the run.
        if (_ended)
            driver.request_stop();
    }

  private:
    struct Instruction {
        String verb, text;
        /// The microseconds of a wait, or the count of a pause.
        uint32_t amount;
    };

    void compile(const String& instruction, ErrorHandler* errh) {
        String text = instruction, verb = cp_shift_spacevec(text);
        uint32_t amount = 1;
        bool known = verb == "write" || verb == "writeq" || verb == "stop" ||
                     ((verb == "print" || verb == "printn") && text[0] != '>') ||
                     (verb == "pause" && (!text || IntArg::parse(text, amount))) ||
                     (verb == "wait" && SecondsArg(6).parse(text, amount));
        // The only calls are those that read a handler, as in $(element.handler).
        substitute(text, [&](const String& name) {
            known &= name[0] != '(' || (name.find_left('.') >= 0 && name.find_left(' ') < 0);
            return std::nullopt;
        });
        if (!known)
            errh->error("%<%s%> needs Click", instruction.c_str());
        _program.push_back({verb, text, amount});
    }

    /// A request to stop ends a wait early, or counts towards a pause.
    bool on_stop() {
        if (!_ended && (_timer.scheduled() || --_pauses == 0)) {
            _timer.unschedule();
            resume();
        }
        return !_ended;
    }

    /// Runs until an instruction blocks or the program ends.
    void resume() {
        while (_next < _program.size() && _program[_next].verb != "stop") {
            const auto& [verb, text, amount] = _program[_next++];
            if (verb == "wait")
                return _timer.schedule_after(Timestamp::make_usec(amount));
            if (verb == "write" || verb == "writeq")
                write(expand(text), verb == "writeq");
            else if (verb != "pause")
                print(text, verb == "print");
            else if (_pauses = amount; _pauses > 0)
                return;
        }
        _ended = true;
    }

    String expand(const String& text) const {
        return substitute(text, [&](const String& name) {
            return name[0] == '(' ? read(name.substring(1, name.length() - 2)) : std::nullopt;
        });
    }

    std::optional<String> read(const String& path) const {
        const Handler* handler = router()->find_handler(path, false, this);
        return handler ? std::optional(handler->read()) : std::nullopt;
    }

    void write(String text, bool quoted) const {
        ErrorHandler errh("While calling '" + text + "':");
        if (const Handler* handler = router()->find_handler(cp_shift_spacevec(text), true, this))
            handler->write(quoted ? cp_unquote(text) : text, &errh);
    }

    void print(const String& text, bool whole_line) const {
        bool names_handler = (is_word(text[0]) && !is_digit(text[0])) || text[0] == '@';
        if (auto value = names_handler ? read(expand(text)) : cp_unquote(expand(text))) {
            String shown = whole_line ? as_line(*value) : *value;
            fwrite(shown.data(), 1, shown.length(), stdout);
            fflush(stdout);
        }
    }

    Vector<Instruction> _program;
    int _next = 0;
    /// The requests to stop that the current pause still waits for.
    int64_t _pauses = 0;
    bool _ended = false;
    Timer _timer{this};
};

EXPORT_ELEMENT(DriverManager)

} // namespace
} // namespace miniclick
