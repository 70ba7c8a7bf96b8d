// miniclick: runs Click configurations where Click is not installed.
#include "driver.hh"
#include "graph.hh"
#include "options.hh"
#include "text.hh"
#include <click/router.hh>
#include <cstdio>
#include <memory>
#include <utility>

using namespace miniclick;

namespace {

constexpr int max_config_bytes = 16 << 20;

[[noreturn]] void file_error(const String& name, const char* cause) {
    throw std::runtime_error((name + ": " + cause).c_str());
}

String read_stream(FILE* stream, const String& name) {
    String text;
    while (!feof(stream)) {
        if (text.length() > max_config_bytes)
            file_error(name, "too large for a configuration");
        char block[4096];
        const size_t length = fread(block, 1, sizeof block, stream);
        if (ferror(stream))
            file_error(name, strerror(errno));
        text += String(block, static_cast<int>(length));
    }
    return text;
}

String read_file(const String& name) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(fopen(name.c_str(), "rb"), fclose);
    if (!file)
        file_error(name, strerror(errno));
    return read_stream(file.get(), name);
}

Graph load(const Options& options) {
    if (options.expression)
        return read_graph(*options.expression, "config", options.variables);
    const String file = options.file.value_or("-");
    if (file == "-")
        return read_graph(read_stream(stdin, file), "<stdin>", options.variables);
    return read_graph(read_file(file), file, options.variables);
}

bool print_handler(const Router& router, const String& path, bool labelled) {
    const Handler* handler = router.find_handler(path, Router::Access::read, nullptr);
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

std::unique_ptr<Router> make_router(const Graph& graph, Router* old) {
    auto router = std::make_unique<Router>();
    if (!router->initialize(graph, old))
        throw std::runtime_error("Router could not be initialized!");
    return router;
}

int request_hot_swap(const String& config, ErrorHandler*) {
    driver.next_config = config;
    return 0;
}

/// If the new configuration fails, the old one stays.
void hot_swap(std::unique_ptr<Router>& router, const String& config, const Options& options) {
    // The new elements must register their tasks with a driver that has none of the old ones.
    const Driver old_driver = std::exchange(driver, {});
    try {
        router = make_router(read_graph(config, "config", options.variables), router.get());
    } catch (const std::runtime_error& error) {
        click_chatter("%s", error.what());
        driver = old_driver;
    }
}

void run_until_stopped(std::unique_ptr<Router>& router, const Options& options) {
    if (router->nelements() == 0) {
        click_chatter("warning: configuration has no elements, exiting");
        return;
    }
    while (true) {
        driver.run();
        const std::optional<String> config = std::exchange(driver.next_config, {});
        if (!config)
            return;
        hot_swap(router, *config, options);
    }
}

bool run(const Options& options) {
    if (options.reply)
        return fputs(options.reply, stdout) >= 0;
    if (options.simulates_time)
        Timestamp::start_simulation();
    if (options.reconfigurable)
        hotconfig.write = request_hot_swap;
    std::unique_ptr<Router> router = make_router(load(options), nullptr);
    if (!options.quit)
        run_until_stopped(router, options);

    const bool labelled = options.handlers.size() > 1;
    bool all_printed = true;
    for (const String& path : options.handlers)
        if (!print_handler(*router, path, labelled))
            all_printed = false;
    return all_printed;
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
