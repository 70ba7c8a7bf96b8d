#pragma once
#include <click/handler.hh>
#include <click/packet.hh>
#include <click/vector.hh>

class Router;
class Timer;

/// A node of the graph. Every connection pushes.
class Element {
  public:
    static constexpr const char *PORTS_0_0 = "0/0", *PORTS_0_1 = "0/1", *PORTS_1_0 = "1/0",
                                *PORTS_1_1 = "1/1", *PORTS_1_1X2 = "1/1-2";
    static constexpr const char *AGNOSTIC = "a", *PUSH = "h", *PROCESSING_A_AH = "a/ah";
    enum ConfigurePhase {
        CONFIGURE_PHASE_FIRST = 0,
        CONFIGURE_PHASE_INFO = 20,
        CONFIGURE_PHASE_DEFAULT = 100,
        CONFIGURE_PHASE_LAST = 2000
    };
    enum CleanupStage {
        CLEANUP_BEFORE_CONFIGURE,
        CLEANUP_CONFIGURE_FAILED,
        CLEANUP_CONFIGURED,
        CLEANUP_INITIALIZE_FAILED,
        CLEANUP_INITIALIZED,
        CLEANUP_ROUTER_INITIALIZED
    };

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
    virtual const char* flow_code() const { return "x/x"; }
    virtual void* cast(const char* name) { return strcmp(name, class_name()) ? nullptr : this; }

    // An element's life, in order. Nothing calls take_state, since there is no hot swapping.
    virtual int configure_phase() const { return CONFIGURE_PHASE_DEFAULT; }
    virtual int configure(Vector<String>& conf, ErrorHandler* errh);
    virtual void add_handlers() {}
    virtual int initialize(ErrorHandler*) { return 0; }
    virtual void take_state(Element*, ErrorHandler*) {}
    virtual void cleanup(CleanupStage) {}

    /// By default, sends what simple_action returns to output 0.
    virtual void push(int port, Packet* packet);
    virtual Packet* simple_action(Packet* packet) { return packet; }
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

    void add_read_handler(const String& name, ReadHandlerCallback reader,
                          const void* data = nullptr, uint32_t flags = 0);
    void add_read_handler(const String& name, ReadHandlerCallback reader, int data,
                          uint32_t flags = 0);
    void add_write_handler(const String& name, WriteHandlerCallback writer,
                           const void* data = nullptr, uint32_t flags = 0);
    void add_write_handler(const String& name, WriteHandlerCallback writer, int data,
                           uint32_t flags = 0);

  private:
    friend class Router;
    Handler& handler_named(const String& name);

    Router* _router = nullptr;
    String _name, _landmark;
    int _ninputs = 0;
    Vector<Port> _outputs;
    Vector<Handler> _handlers;
    CleanupStage _stage = CLEANUP_BEFORE_CONFIGURE;
};
