#include "command.hh"
#include "driver.hh"
#include "graph.hh"
#include "text.hh"
#include <click/error.hh>
#include <click/router.hh>
#include <algorithm>
#include <cstdio>
#include <fnmatch.h>

namespace miniclick {
namespace {

constexpr int max_config_bytes = 16 << 20;
constexpr char usage[] = R"(Usage: miniclick [OPTION]... [NAME=value]... [FILE]
Runs a Click configuration with the pathval elements built in.

  -f, --file FILE          read the configuration from FILE (default: standard input)
  -e, --expression CONFIG  take the configuration from the command line
  -h, --handler ELEMENT.H  print a read handler after the run; may be repeated
  -q, --quit               initialize the configuration but do not run it
      --help               print this text
  -v, --version            print the program's name
  NAME=value               set $NAME, overriding the configuration's define()
)";

struct Options {
    std::optional<String> file, expression;
    Variables variables;
    Vector<String> handlers;
    bool quit = false;
    /// What to print instead of running anything.
    const char* reply = nullptr;
};

[[noreturn]] void usage_error(const String& cause) {
    throw std::runtime_error(("miniclick: " + cause + "\nTry 'miniclick --help'.").c_str());
}

Options parse_options(const Vector<String>& arguments) {
    Options options;
    for (int i = 0; i < arguments.size(); ++i) {
        String word = arguments[i], value;
        if (word.starts_with("-q") && word != "-q") { // As in "-qe CONFIG".
            options.quit = true;
            word = "-" + word.substring(2);
        }
        // Matches "-x VALUE", "-xVALUE", "--name VALUE" and "--name=VALUE".
        auto takes_value = [&](const String& letter, const String& name) {
            bool apart = word == letter || word == name;
            if (apart && ++i == arguments.size())
                usage_error("'" + word + "' requires an argument");
            value = apart ? arguments[i] : word.substring(word[1] == '-' ? name.length() + 1 : 2);
            return apart || word.starts_with(letter) || word.starts_with(name + '=');
        };
        auto choose = [&](std::optional<String>& source, const String& choice) {
            if (options.file || options.expression)
                usage_error("router configuration specified twice");
            source = choice;
        };
        const char* name_end = std::find_if_not(word.begin(), word.end(), is_word);

        if (*name_end == '=' && name_end != word.begin())
            options.variables[{word.begin(), name_end}] = {name_end + 1, word.end()};
        else if (word[0] != '-' || word == "-")
            choose(options.file, word);
        else if (takes_value("-f", "--file"))
            choose(options.file, value);
        else if (takes_value("-e", "--expression"))
            choose(options.expression, value);
        else if (takes_value("-h", "--handler"))
            options.handlers.push_back(value);
        else if (word == "-q" || word == "--quit")
            options.quit = true;
        else if (word == "--help")
            options.reply = usage;
        else if (word == "-v" || word == "--version")
            options.reply = "miniclick (pathval)\n";
        else
            usage_error("option '" + word + "' needs Click");
    }
    return options;
}

String read_file(const String& name) {
    FILE* file = name == "-" ? stdin : fopen(name.c_str(), "rb");
    String text;
    char block[4096];
    while (file && !feof(file) && !ferror(file) && text.length() <= max_config_bytes)
        text += String(block, static_cast<int>(fread(block, 1, sizeof block, file)));
    const char* problem = !file || ferror(file) ? strerror(errno)
                          : !feof(file)         ? "too large for a configuration"
                                                : nullptr;
    if (file && file != stdin)
        fclose(file);
    if (problem)
        throw std::runtime_error((name + ": " + problem).c_str());
    return text;
}

Graph load(const Options& options) {
    if (options.expression)
        return read_graph(*options.expression, "config", options.variables);
    String file = options.file.value_or("-");
    return read_graph(read_file(file), file == "-" ? "<stdin>" : file, options.variables);
}

void print_handler(const Handler& handler, bool labelled) {
    String text = handler.read();
    if (text && text.back() != '\n' && !(handler.flags & Handler::f_raw))
        text += '\n';
    if (labelled)
        text = handler.element->name() + '.' + handler.name + ":\n" + text + '\n';
    fwrite(text.data(), 1, text.length(), stdout);
}

/// The part of `request` before the dot is an element's name, a class or a shell pattern.
void print_handlers(const Router& router, const String& request, bool labelled,
                    ErrorHandler& errh) {
    int dot = request.find_left('.');
    if (dot < 0) {
        errh.error("the global handler %<%s%> needs Click", request.c_str());
        return;
    }
    String pattern = request.substring(0, dot), name = request.substring(dot + 1);
    if (Element* element = router.find(pattern)) {
        const Handler* handler = Router::handler(element, name);
        if (handler && handler->reader)
            print_handler(*handler, labelled);
        else
            errh.error(handler ? "%<%s%> is a write handler" : "no %<%s%> handler",
                       request.c_str());
        return;
    }
    bool matched = false;
    for (int i = 0; i < router.nelements(); ++i) {
        Element* element = router.element(i);
        if (!element->cast(pattern.c_str()) && fnmatch(pattern.c_str(), element->name().c_str(), 0))
            continue;
        matched = true;
        if (const Handler* handler = Router::handler(element, name); handler && handler->reader)
            print_handler(*handler, true);
    }
    if (!matched)
        errh.error("no element %<%s%>", pattern.c_str());
}

void run(const Options& options, ErrorHandler& errh) {
    Router router;
    if (!router.initialize(load(options))) {
        errh.error("Router could not be initialized!");
        return;
    }
    if (!options.quit && router.nelements() == 0)
        errh.warning("configuration has no elements, exiting");
    else if (!options.quit)
        Driver::get().run();
    for (const String& request : options.handlers)
        print_handlers(router, request, options.handlers.size() > 1, errh);
}

} // namespace

int run_command(const Vector<String>& arguments) {
    ErrorHandler errh;
    try {
        Options options = parse_options(arguments);
        if (options.reply)
            fputs(options.reply, stdout);
        else
            run(options, errh);
    } catch (const std::runtime_error& error) {
        errh.error("%s", error.what());
    }
    return errh.nerrors() ? 1 : 0;
}

} // namespace miniclick
