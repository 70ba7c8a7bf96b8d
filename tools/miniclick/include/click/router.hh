#pragma once
#include <click/element.hh>
#include <map>

namespace miniclick {
struct Graph;
}

/// Owns the elements of one configuration and takes them through their life.
class Router {
  public:
    Router() = default;
    Router(const Router&) = delete;
    ~Router();

    /// Makes, connects, configures and initializes the elements. False after any error.
    /// In a hot swap the elements then take the state of those in `old`.
    bool initialize(const miniclick::Graph& graph, Router* old = nullptr);
    Router* hotswap_router() const { return _old; }

    int nelements() const { return _elements.size(); }
    Element* element(int index) const { return _elements[index]; }
    /// Looks in the compound that holds `context` first, then in those around it.
    Element* find(const String& name, const Element* context = nullptr) const;

    void please_stop_driver();

    /// What elements share under a name, or null. The router does not own it.
    void* attachment(const String& name) const;
    void set_attachment(const String& name, void* value) { _attachments[name] = value; }

    enum class Access { read, write };
    /// Not in Click: finds "element.handler" for `caller`, or says why not and returns null.
    const Handler* find_handler(const String& path, Access access, const Element* caller) const;

  private:
    // The steps of initialize(), in order.
    void create_elements(const miniclick::Graph& graph);
    bool configure_elements(const miniclick::Graph& graph);
    bool initialize_elements();
    void take_old_state();

    Element* find_by_full_name(const String& name) const;

    Router* _old = nullptr;
    Vector<Element*> _elements;
    std::map<String, Element*> _element_named;
    Vector<int> _configure_order;
    std::map<String, void*> _attachments;
};
