// What differs between Click, kernel Click and FastClick, and the passage of text to and from lib/.
#pragma once
#include <click/args.hh>
#include <click/element.hh>
#include <click/error.hh>
#include <click/glue.hh>
#include <click/router.hh>
#if HAVE_BATCH
#include <click/batchelement.hh>
#endif
#include "lib/base/text.hh"
CLICK_DECLS

namespace pv = pathval;

#if HAVE_BATCH
using EngineElement = BatchElement;
#else
using EngineElement = Element;
#endif

#if CLICK_LINUXMODULE
/// The handler flag with which /click takes more than 64 KiB.
constexpr uint32_t long_writes = Handler::f_driver1;
using FileArg = StringArg;

inline unsigned thread_count() {
    return nr_cpu_ids; // Click's bound is all that the kernel was built for, often hundreds
}
#else
constexpr uint32_t long_writes = 0;
using FileArg = FilenameArg;

inline unsigned thread_count() {
    return click_max_cpu_ids();
}
#endif

/// The wall clock, or under --simtime the engine's.
inline pv::u64 clock_ms() {
#if TIMESTAMP_WARPABLE
    if (__builtin_expect(Timestamp::warp_class() != Timestamp::warp_none, false))
        return Timestamp::now().msecval();
#endif
    return pv::wall_clock_ms();
}

inline pv::Chars chars_of(const String& text) {
    return {text.data(), pv::usize(text.length())};
}

inline String string_of(pv::Chars chars) {
    return chars.empty() ? String() : String(chars.data(), int(chars.size()));
}

/// Reports why lib/ failed, and returns what configure() and handlers return then.
inline int complain(ErrorHandler* errh, const pv::Text& why) {
    return errh->error("%s", why.size() ? string_of(why.chars()).c_str() : "out of memory");
}

inline void warn(const Element& element, const pv::Text& why) {
    click_chatter("%s: warning: %s", element.declaration().c_str(),
                  why.size() ? string_of(why.chars()).c_str() : "out of memory");
}

template <class... Parts>
void warn(const Element& element, const char* start, const Parts&... rest) {
    pv::Text text;
    pv::fail(text, start, rest...);
    warn(element, text);
}

/// The names under which our elements can be cast to their parts and bases. By the first three,
/// PathInfo and the other elements find each other without knowing each other's classes.
namespace cast_to {
constexpr const char* local_nodes = "PathLocalNodes";
constexpr const char* member = "PathMember";
constexpr const char* flushable = "PathFlushable";
constexpr const char* role_element = "RoleElement";
constexpr const char* receiver_element = "ReceiverElement";
} // namespace cast_to

/// The elements of a configuration that can be cast to `name`, which gives a T. A null
/// configuration has none.
template <class T>
Vector<T*> elements_of(const Router* router, const char* name) {
    Vector<T*> found;
    if (!router)
        return found;
    for (int i = 0; i < router->nelements(); ++i) {
        void* const element = router->element(i)->cast(name);
        if (element)
            found.push_back(static_cast<T*>(element));
    }
    return found;
}

template <class T>
pv::Span<const T> span_of(const Vector<T>& items) {
    if (items.empty())
        return {};
    return {&items[0], pv::u32(items.size())};
}

/// What Click passes to a handler's function, as the number that it was registered with.
inline pv::u32 number_in(void* user_data) {
    return pv::u32(reinterpret_cast<pv::usize>(user_data));
}

CLICK_ENDDECLS
