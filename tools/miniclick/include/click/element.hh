#pragma once
#include <click/packet.hh>
#include <click/string.hh>
#include <click/vector.hh>
#include <functional>
#include <map>

class ErrorHandler;
class Router;
class Timer;

/// A named value or action of one element.
struct Handler {
    /// Flags are hints for user interfaces, and have no effect here.
    enum Flags { f_button = 1 };
    std::function<String()> read;
    std::function<int(const String&, ErrorHandler*)> write;
};

/// A node of the graph. Every connection pushes.
class Element {
  public:
    static constexpr const char *PORTS_0_0 = "0/0", *PORTS_0_1 = "0/1", *PORTS_1_0 = "1/0",
                                *PORTS_1_1 = "1/1", *PORTS_1_1X2 = "1/1-2";
    static constexpr const char *AGNOSTIC = "a", *PUSH = "h";
    enum ConfigurePhase { CONFIGURE_PHASE_INFO = 20, CONFIGURE_PHASE_DEFAULT = 100 };
    /// No stage has a name, so an element that asks how far it got does not compile.
    enum CleanupStage {};
    using ReadCallback = String (*)(Element*, void*);
    using WriteCallback = int (*)(const String&, Element*, void*, ErrorHandler*);

    /// An output, which knows the input at its other end.
    struct Port {
        Element* peer = nullptr;
        int peer_port = 0;
        void push(Packet* packet) const { peer->push(peer_port, packet); }
    };

    Element() = default;
    Element(const Element&) = delete;
    virtual ~Element() = default;

    virtual const char* class_name() const = 0;
    virtual const char* port_count() const { return PORTS_0_0; }
    virtual const char* processing() const { return AGNOSTIC; }
    virtual void* cast(const char* name) { return strcmp(name, class_name()) ? nullptr : this; }

    // An element's life, in order.
    virtual int configure_phase() const { return CONFIGURE_PHASE_DEFAULT; }
    virtual int configure(Vector<String>& conf, ErrorHandler* errh);
    virtual void add_handlers() {}
    virtual int initialize(ErrorHandler*) { return 0; }
    virtual Element* hotswap_element() const;
    virtual void take_state(Element*, ErrorHandler*) {}
    virtual void cleanup(CleanupStage) {}

    virtual void push(int, Packet* packet) { checked_output_push(0, packet); }
    virtual void run_timer(Timer*) {}

    Router* router() const { return _router; }
    String name() const { return _name; }
    String declaration() const { return _name + " :: " + class_name(); }
    String landmark() const { return _landmark; }
    int ninputs() const { return _ninputs; }
    int noutputs() const { return _outputs.size(); }
    const Port& output(int port) const { return _outputs[port]; }
    /// Frees the packet if there is no such output.
    void checked_output_push(int port, Packet* packet) const;

    /// The callback gets `data` as its pointer.
    void add_read_handler(const String& name, ReadCallback callback, intptr_t data = 0);
    void add_write_handler(const String& name, WriteCallback callback, intptr_t data = 0,
                           uint32_t flags = 0);

  protected:
    /// Not in Click, so only for the standard elements.
    std::map<String, Handler> _handlers;

  private:
    friend class Router;

    Router* _router = nullptr;
    String _name, _landmark;
    int _ninputs = 0;
    Vector<Port> _outputs;
};
