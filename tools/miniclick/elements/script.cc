// Script and DriverManager: straight-line programs that call handlers and wait.
#include "standard.hh"
#include "../text.hh"
#include <click/router.hh>
#include <click/timer.hh>
#include <cstdio>
#include <map>

namespace miniclick {
namespace {

class Script : public Standard, public StopManager {
  public:
    explicit Script(bool manages_driver = false) : _manages_driver(manages_driver) {}
    const char* class_name() const override { return "Script"; }
    const char* port_count() const override { return PORTS_0_0; }

    int configure(Vector<String>& conf, ErrorHandler* errh) override {
        if (_manages_driver && !Driver::get().set_manager(this))
            return errh->error("router has more than one driver script");
        if (_manages_driver && conf.empty())
            conf.push_back("pause");
        for (const String& text : conf)
            if (text && compile(text, errh) < 0)
                return -1;
        return 0;
    }

    int initialize(ErrorHandler*) override {
        _timer.initialize(this);
        _timer.schedule_now();
        return 0;
    }

    void run_timer(Timer*) override {
        resume();
        // A manager that has ended refuses the next request, which ends the run.
        if (_ended && _manages_driver)
            Driver::get().request_stop();
    }

    /// A request to stop ends a wait early, or counts towards a pause.
    bool on_stop() override {
        if (!_ended && (_timer.scheduled() || --_pauses == 0)) {
            _timer.unschedule();
            resume();
        }
        return !_ended;
    }

  private:
    enum Operation { pause, wait, write, read, print, printn, stop };
    struct Instruction {
        Operation operation;
        String text;
        /// The microseconds of a wait, or the count of a pause.
        int64_t amount;
    };

    int compile(String text, ErrorHandler* errh) {
        static const std::map<String, Operation> operations = {
            {"pause", pause},    {"wait_stop", pause}, {"wait", wait},
            {"wait_time", wait}, {"write", write},     {"read", read},
            {"print", print},    {"printn", printn},   {"stop", stop}};
        String word = cp_shift_spacevec(text);
        if (!operations.count(word))
            return errh->error("%<%s%> needs Click", word.c_str());
        Operation operation = word == "wait" && !text ? pause : operations.at(word);
        uint32_t amount = 1, seconds = 0;
        if ((operation == pause && text && !IntArg::parse(text, amount)) ||
            (operation == wait && !SecondsArg().parse(text, seconds)))
            return errh->error("syntax error at %<%s %s%>", word.c_str(), text.c_str());
        // A wait too long for 32 bits of microseconds is rounded to seconds.
        bool is_long = operation == wait && !SecondsArg(6).parse(text, amount);
        if (text[0] == '>')
            return errh->error("printing to a file needs Click");

        int errors_before = errh->nerrors();
        substitute(text, [&](const String& name) {
            int space = name.find_left(' ');
            if (name[0] == '(' && (name.find_left('.') < 0 || space >= 0))
                errh->error("%<$%s%s%> needs Click", name.substring(0, space).c_str(),
                            space < 0 ? "" : " ...)");
            return std::nullopt;
        });
        _program.push_back({operation, text, is_long ? seconds * INT64_C(1000000) : amount});
        return errors_before - errh->nerrors();
    }

    /// Runs until an instruction blocks or the script ends.
    void resume() {
        while (_next < _program.size()) {
            const auto& [operation, text, amount] = _program[_next++];
            if (operation == stop) {
                Driver::get().request_stop();
                break;
            }
            if (operation == wait)
                return _timer.schedule_after(Timestamp::make_usec(amount));
            if (operation != pause)
                execute(operation, text);
            else if (_pauses = amount; _pauses > 0)
                return;
        }
        _ended = true;
    }

    void execute(Operation operation, const String& written) {
        String text = substitute(written, [&](const String& name) {
            return name[0] == '(' ? call_read(name.substring(1, name.length() - 2)) : std::nullopt;
        });
        if (operation == write) {
            String name = cp_shift_spacevec(text);
            ErrorHandler errh("While calling '" + name + (text ? " " + text : "") + "':");
            if (const Handler* handler = find_handler(name, true))
                handler->write(text, &errh);
        } else if (operation == read) {
            if (std::optional<String> value = call_read(text))
                click_chatter("%s:\n%s\n", text.c_str(), value->c_str());
        } else {
            bool names_handler = is_letter(written[0]) || written[0] == '_' || written[0] == '@';
            std::optional<String> value = names_handler ? call_read(text) : cp_unquote(text);
            if (!value)
                return;
            if (operation == print && (value->empty() || value->back() != '\n'))
                *value += '\n';
            fwrite(value->data(), 1, value->length(), stdout);
            fflush(stdout);
        }
    }

    std::optional<String> call_read(const String& name) const {
        const Handler* handler = find_handler(name, false);
        return handler ? std::optional(handler->read()) : std::nullopt;
    }

    const Handler* find_handler(const String& name, bool writing) const {
        ErrorHandler errh;
        int dot = name.find_left('.');
        Element* element = router()->find(name.substring(0, dot), this);
        const Handler* handler =
            element ? Router::handler(element, name.substring(dot + 1)) : nullptr;
        if (dot < 0)
            errh.error("%s: the global handler %<%s%> needs Click", landmark().c_str(),
                       name.c_str());
        else if (!element)
            errh.error("no element named %<%s%>", name.substring(0, dot).c_str());
        else if (!handler || (writing ? !handler->writer : !handler->reader))
            errh.error("no %<%s%> %s handler", name.c_str(), writing ? "write" : "read");
        return errh.nerrors() ? nullptr : handler;
    }

    const bool _manages_driver;
    Vector<Instruction> _program;
    int _next = 0;
    /// The requests to stop that the current pause still waits for.
    int64_t _pauses = 0;
    bool _ended = false;
    Timer _timer{this};
};

class DriverManager : public Script {
  public:
    DriverManager() : Script(true) {}
    const char* class_name() const override { return "DriverManager"; }
};

EXPORT_ELEMENT(Script)
EXPORT_ELEMENT(DriverManager)

} // namespace
} // namespace miniclick
