// miniclick: runs Click configurations where Click is not installed.
#include "driver.hh"
#include "graph.hh"
#include "text.hh"
#include <click/router.hh>
#include <algorithm>
#include <cstdio>
#include <getopt.h>
#include <memory>
#include <utility>

using namespace miniclick;

namespace {

constexpr int max_config_bytes = 16 << 20;
constexpr char usage[] = R"(Usage: miniclick [OPTION]... [NAME=value]... [FILE]
Runs a Click configuration with the pathval elements built in.

  -f, --file FILE          read the configuration from FILE (default: standard input)
  -e, --expression CONFIG  take the configuration from the command line
  -h, --handler ELEMENT.H  print a read handler after the run; may be repeated
  -R, --allow-reconfigure  provide the 'hotconfig' handler, for hot swaps
  -q, --quit               initialize the configuration but do not run it
      --help               print this text
  -v, --version            print the program's name
  NAME=value               set $NAME, overriding the configuration's define()
)";

struct Options {
    std::optional<String> file, expression;
    Variables variables;
    Vector<String> handlers;
    bool quit = false, reconfigurable = false;
    /// What to print instead of running anything.
    const char* reply = nullptr;
};

[[noreturn]] void usage_error(const String& cause) {
    throw std::runtime_error(("miniclick: " + cause + "\nTry 'miniclick --help'.").c_str());
}

Options parse_options(int argc, char** argv) {
    static const option names[] = {{"file", required_argument, nullptr, 'f'},
                                   {"expression", required_argument, nullptr, 'e'},
                                   {"handler", required_argument, nullptr, 'h'},
                                   {"quit", no_argument, nullptr, 'q'},
                                   {"allow-reconfigure", no_argument, nullptr, 'R'},
                                   {"help", no_argument, nullptr, 'H'},
                                   {"version", no_argument, nullptr, 'v'},
                                   {}};
    constexpr int operand = 1;
    Options options;
    for (int letter; (letter = getopt_long(argc, argv, "-:f:e:h:qRv", names, nullptr)) != -1;) {
        String value = optarg ? optarg : "";
        const char* name_end = std::find_if_not(value.begin(), value.end(), is_word);
        if (letter == operand && *name_end == '=' && name_end != value.begin()) {
            options.variables[{value.begin(), name_end}] = {name_end + 1, value.end()};
        } else if (letter == operand || letter == 'f' || letter == 'e') {
            if (options.file || options.expression)
                usage_error("router configuration specified twice");
            (letter == 'e' ? options.expression : options.file) = value;
        } else if (letter == 'h') {
            options.handlers.push_back(value);
        } else if (letter == 'q' || letter == 'R') {
            (letter == 'q' ? options.quit : options.reconfigurable) = true;
        } else if (letter == 'H' || letter == 'v') {
            options.reply = letter == 'H' ? usage : "miniclick (pathval)\n";
        } else {
            String word = letter == '?' && optopt ? String("-") + char(optopt) : argv[optind - 1];
            usage_error("option '" + word +
                        (letter == ':' ? "' requires a value" : "' needs Click"));
        }
    }
    if (optind < argc)
        usage_error("'--' needs Click");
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

bool print_handler(const Router& router, const String& path, bool labelled) {
    const Handler* handler = router.find_handler(path, false, nullptr);
    if (!handler)
        return false;
    String text = handler->read();
    if (text)
        text = as_line(text);
    if (labelled)
        text = path + ":\n" + text + '\n';
    fwrite(text.data(), 1, text.length(), stdout);
    return true;
}

/// Returns whether a hot swap was asked for. If the new configuration fails, the old one stays.
bool hot_swap(std::unique_ptr<Router>& router, const Options& options) {
    const std::optional<String> text = std::exchange(driver.next_config, {});
    if (!text)
        return false;
    const Driver old_driver = std::exchange(driver, {});
    auto next = std::make_unique<Router>();
    try {
        if (!next->initialize(read_graph(*text, "config", options.variables), router.get()))
            throw std::runtime_error("Router could not be initialized!");
        router = std::move(next);
    } catch (const std::runtime_error& error) {
        click_chatter("%s", error.what());
        driver = old_driver;
    }
    return true;
}

bool run(const Options& options) {
    if (options.reply)
        return fputs(options.reply, stdout) >= 0;
    if (options.reconfigurable)
        hotconfig.write = [](const String& text, ErrorHandler*) {
            return driver.next_config = text, 0;
        };
    auto router = std::make_unique<Router>();
    if (!router->initialize(load(options)))
        throw std::runtime_error("Router could not be initialized!");
    if (!options.quit && router->nelements() == 0)
        click_chatter("warning: configuration has no elements, exiting");
    else if (!options.quit)
        do
            driver.run();
        while (hot_swap(router, options));
    bool ok = true;
    for (const String& path : options.handlers)
        ok &= print_handler(*router, path, options.handlers.size() > 1);
    return ok;
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run(parse_options(argc, argv)) ? 0 : 1;
    } catch (const std::runtime_error& error) {
        click_chatter("%s", error.what());
        return 1;
    }
}
