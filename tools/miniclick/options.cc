#include "options.hh"
#include "text.hh"
#include <getopt.h>

namespace miniclick {
namespace {

constexpr char usage[] = R"(Usage: miniclick [OPTION]... [NAME=value]... [FILE]
Runs a Click configuration with the pathval elements built in.

  -f, --file FILE          read the configuration from FILE (default: standard input)
  -e, --expression CONFIG  take the configuration from the command line
  -h, --handler ELEMENT.H  print a read handler after the run; may be repeated
  -R, --allow-reconfigure  provide the 'hotconfig' handler, for hot swaps
  -q, --quit               initialize the configuration but do not run it
      --simtime            run in simulated time, which jumps from timer to timer
      --help               print this text
  -v, --version            print the program's name
  NAME=value               set $NAME, overriding the configuration's define()
)";

const option long_options[] = {{"file", required_argument, nullptr, 'f'},
                               {"expression", required_argument, nullptr, 'e'},
                               {"handler", required_argument, nullptr, 'h'},
                               {"quit", no_argument, nullptr, 'q'},
                               {"allow-reconfigure", no_argument, nullptr, 'R'},
                               {"simtime", no_argument, nullptr, 'S'},
                               {"help", no_argument, nullptr, 'H'},
                               {"version", no_argument, nullptr, 'v'},
                               {}};

/// The leading "-:" makes getopt_long() return the two codes below, and print nothing.
constexpr char short_options[] = "-:f:e:h:qRv";
constexpr int operand = 1;
constexpr int missing_value = ':';

[[noreturn]] void usage_error(const String& cause) {
    throw std::runtime_error(("miniclick: " + cause + "\nTry 'miniclick --help'.").c_str());
}

void refuse_second_configuration(const Options& options) {
    if (options.file || options.expression)
        usage_error("router configuration specified twice");
}

/// An operand is NAME=value, or else the name of a file.
void take_operand(const String& text, Options& options) {
    const int equals = text.find_left('=');
    if (equals > 0 && is_all_word(text.substring(0, equals))) {
        options.variables[text.substring(0, equals)] = text.substring(equals + 1);
        return;
    }
    refuse_second_configuration(options);
    options.file = text;
}

/// The option that getopt_long() has just failed to recognize.
String unknown_option(char** argv) {
    if (optopt != 0)
        return String("-") + static_cast<char>(optopt);
    return argv[optind - 1];
}

} // namespace

Options parse_options(int argc, char** argv) {
    Options options;
    while (true) {
        const int letter = getopt_long(argc, argv, short_options, long_options, nullptr);
        if (letter == -1)
            break;
        switch (letter) {
        case operand:
            take_operand(optarg, options);
            break;
        case 'f':
            refuse_second_configuration(options);
            options.file = optarg;
            break;
        case 'e':
            refuse_second_configuration(options);
            options.expression = optarg;
            break;
        case 'h':
            options.handlers.push_back(optarg);
            break;
        case 'q':
            options.quit = true;
            break;
        case 'R':
            options.reconfigurable = true;
            break;
        case 'S':
            options.simulates_time = true;
            break;
        case 'H':
            options.reply = usage;
            break;
        case 'v':
            options.reply = "miniclick (pathval)\n";
            break;
        case missing_value:
            usage_error("option '" + String(argv[optind - 1]) + "' requires a value");
        default:
            usage_error("option '" + unknown_option(argv) + "' needs Click");
        }
    }
    if (optind < argc)
        usage_error("'--' needs Click");
    return options;
}

} // namespace miniclick
