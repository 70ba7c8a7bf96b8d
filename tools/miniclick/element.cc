// What every element inherits.
#include <click/args.hh>
#include <random>

int Element::configure(Vector<String>& conf, ErrorHandler* errh) {
    return Args(conf, this, errh).complete();
}

void Element::push(int, Packet* packet) {
    if (Packet* result = simple_action(packet))
        checked_output_push(0, result);
}

void Element::checked_output_push(int port, Packet* packet) const {
    if (port >= 0 && port < noutputs())
        output(port).push(packet);
    else
        packet->kill();
}

Handler& Element::handler_named(const String& name) {
    for (Handler& handler : _handlers)
        if (handler.name == name)
            return handler;
    return _handlers.emplace_back(Handler{name, this});
}

void Element::add_read_handler(const String& name, ReadHandlerCallback reader, const void* data,
                               uint32_t flags) {
    Handler& handler = handler_named(name);
    handler.reader = reader;
    handler.read_data = const_cast<void*>(data);
    handler.flags |= flags;
}

void Element::add_write_handler(const String& name, WriteHandlerCallback writer, const void* data,
                                uint32_t flags) {
    Handler& handler = handler_named(name);
    handler.writer = writer;
    handler.write_data = const_cast<void*>(data);
    handler.flags |= flags;
}

void Element::add_read_handler(const String& name, ReadHandlerCallback reader, int data,
                               uint32_t flags) {
    add_read_handler(name, reader, reinterpret_cast<void*>(intptr_t{data}), flags);
}

void Element::add_write_handler(const String& name, WriteHandlerCallback writer, int data,
                                uint32_t flags) {
    add_write_handler(name, writer, reinterpret_cast<void*>(intptr_t{data}), flags);
}

uint32_t click_random() {
    static std::mt19937 generator{std::random_device()()};
    return generator() & CLICK_RAND_MAX;
}
