// The base of the elements that act for a node: it finds their PathInfo, and makes their role from
// the node's keys, again whenever those change.
#pragma once
#include <click/args.hh>
#include "elements/common/roleelement.hh"
#include "lib/core/keyring.hh"
CLICK_DECLS

class PathInfo;

class SchemeElement : public RoleElement {
  public:
    void* cast(const char* name) override;
    int configure(Vector<String>& conf, ErrorHandler* errh) override;
    void add_handlers() override;
    int initialize(ErrorHandler* errh) override;
    Element* hotswap_element() const override;
    bool forgive(pv::Datagram& packet) const override;
    bool rejects_plainly() const override { return _enforces && !_verbose; }
    int neighbours() const override { return pv::larger(ninputs(), int(_options.from.size())); }

    /// The family of schemes that a named element is fixed to, or null.
    virtual const char* family() const { return nullptr; }
    virtual pv::Duty duty() const = 0;
    /// Whether it is one of DRKey's elements.
    virtual bool sets_up_keys() const { return false; }
    pv::NodeId node() const { return _node; }

    /// Finds its node and its neighbours in the first keys that it gets, and checks them.
    bool place(pv::Keyring& keyring, pv::Text& why);
    /// Once all elements are placed: whether one of the node's knows where packets come from.
    bool check_links(pv::Text& why) const;

    /// New keys take two steps, so that they come into force for all elements or for none.
    pv::Own<pv::Role> make_role(pv::Keyring& keyring, pv::Text& why);
    void replace_role(pv::Own<pv::Role> role);

  protected:
    /// For an element with outputs for each. Every output takes some of the stack for a packet.
    static constexpr pv::u32 most_neighbours = pv::in_kernel ? 32 : 1024;

    /// Reads the keywords that this kind of element has into _options, _from and _to.
    virtual void read_options(Args& args) = 0;
    /// Checks _options against the ports, once the names in them are resolved. Until the keys
    /// come, the topology is empty and every name is `nobody`.
    virtual bool check_ports(const pv::Topology& topology, pv::Text& why) = 0;

    /// Whether its presence makes its node an agent.
    virtual bool is_agent() const { return false; }

    void read_freshness(Args& args);
    /// The keywords of routers and destinations.
    void read_receiver_options(Args& args);
    /// Requires a name in FROM for each input, unless the node has only one predecessor.
    bool check_inputs(const pv::Topology& topology, pv::Text& why);

    pv::Options _options;
    String _from, _to;
    bool _enforces = true;

  private:
    bool find_info(pv::Text& why);
    bool start_with_keys(pv::Text& why);
    bool start_without_keys(pv::Text& why);
    bool find_neighbours(const pv::Topology& topology, pv::Text& why);
    Vector<SchemeElement*> elements_of_node() const;
    void pass_on_advice() const;
    bool check_family(pv::Text& why) const;
    bool check_duty(const pv::Topology& topology, pv::Text& why) const;
    bool check_ranges(pv::Text& why) const;
    String drops_by_hop();
    void share_keys() override;
    String report(pv::Chars name) override;
    bool command(pv::Chars name, pv::Text& why);
    static int write_command(const String& text, Element* element, void* index, ErrorHandler* errh);

    PathInfo* _info = nullptr;
    String _node_name;
    pv::NodeId _node = pv::nobody;
    pv::u32 _scheme_code = 0;
    pv::Chars _commands;
    Vector<String> _input_names;
};

CLICK_ENDDECLS
