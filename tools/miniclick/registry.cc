#include "registry.hh"
#include <click/element.hh>
#include <map>
#include <memory>

namespace miniclick {
namespace {

Vector<Factory>& factories() {
    static Vector<Factory> all;
    return all;
}

} // namespace

bool export_element(Factory factory) {
    factories().push_back(factory);
    return true;
}

Factory find_class(const String& name) {
    // Only an instance knows its class's name, and none may be made before main() starts.
    static const auto by_name = [] {
        std::map<String, Factory> map;
        for (Factory factory : factories())
            map[std::unique_ptr<Element>(factory())->class_name()] = factory;
        return map;
    }();
    auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
}

} // namespace miniclick
