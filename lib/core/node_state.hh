// What all elements of one node share, and what outlasts new keys: counters and replay windows.
#pragma once
#include "lib/keys/node_keys.hh"

namespace pathval {

struct Shared : Allocated {
    virtual ~Shared() = default;
};

class NodeState : public Allocated {
  public:
    /// The object of this name, made from `arguments` if there is none; null when memory runs out.
    /// Each kind of name belongs to one type. Not for the packet path.
    template <class T, class... Arguments>
    T* shared(const KeyName& name, const Arguments&... arguments) {
        Own<Shared>* const object = _objects.insert(name);
        if (object && !*object)
            *object = Own<Shared>(new T(arguments...));
        return object ? static_cast<T*>(object->get()) : nullptr;
    }

  private:
    Map<KeyName, Own<Shared>> _objects;
};

} // namespace pathval
