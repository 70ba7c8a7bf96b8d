#pragma once
#include "elements/common/engine.hh"
#include "lib/node/rekeying.hh"
#include "lib/node/roster.hh"
#include <click/timer.hh>
CLICK_DECLS

/*
=c

PathInfo(PATH, ... [, I<keywords>])

PathInfo(FILE [, I<keywords>])

PathInfo(NODE [, I<keywords>])

=s Path Validation

names the scheme, the paths and the keys for path validation

=d

With one or more PATH arguments, PathInfo makes fresh keys for every node, in memory: a whole
network in one process. With FILE it loads what one node may know, from a file that
pathval-keygen wrote. With NODE it waits for that file to be written to its C<keys> handler, which
is the way in the kernel. The other path validation elements find their PathInfo by themselves.

In a hot swap it takes over the keys, epoch, sequence numbers and replay windows of the PathInfo
that has its name (or of the only one), unless SCHEME or SEED changes. With FILE it takes them from
any that has the same node's keys of the same network, and with NODE from any that has that node's
key file for the same scheme.

Keyword arguments are:

=over 8

=item SCHEME

The scheme that PathSource, PathRouter and PathDestination run. The default is FILE's, or
else that of the named elements in the configuration, or else C<opt>.

=item PATH

Node names from source to destination, 63 hops at most. It may be repeated. Paths are one-way.

=item DUPLEX

Boolean. Adds the reverse of each path. Default is false.

=item IDLE

The nodes of a path, on which its source is to send nothing. The other nodes take its packets as
ever. It may be repeated. To replace a path without loss, make three hot swaps: add the new one as
IDLE at all nodes, then make the old one IDLE instead, and remove that once its packets have
arrived. It is not for a scheme whose routers choose among the paths.

=item ADDRESS

A node's name, then its IPv4 and IPv6 prefixes. A source without TO picks the destination by the
longest match. It may be repeated. Sources and destinations reject a packet as C<wrong address>
unless its source and destination addresses are those of its session's ends. An end without any
ADDRESS is not checked, and so can use any address.

=item CHECK_ADDRESSES

Boolean. If false, nothing is rejected as C<wrong address>: neither for ADDRESS, nor for a source
route that the packet has left or not finished. It is for replaying captures. Default is true.

=item ACCOUNT

Boolean. If true, each source, router and destination counts the packets that it has verified, by
session and by the second of their timestamps, so that a fault can be located. Their C<account>
handler gives the counts. An element's own ACCOUNT goes before this one. Default is false.

=item ACCOUNT_ROWS

Integer. The most rows in a node's account; the oldest seconds are forgotten. Default is 65536.

=item REKEY

Time, from 10ms to 24 days, or C<off> (the default). With PATH, the keys rotate this often, as by
the C<rotate> handler. A packet may be C<stale> if it is under way for more than one period. With
a key file only pathval-keygen can rotate the keys, and the node warns once a key epoch has lasted
over two periods. A hot swap does not put off the end of a period.

=item WIRE

The wire version that sources send: 2 (the default) or 1. With 2, version 1 is taken too, except under
symphony-pr, where it can be forged. It goes with PATH; a key file states its own version.

=item SEED

Integer. Makes the same keys on every run, and the same random choices in its elements. Anyone who
knows it knows the keys: it is for experiments.

=item FILE

A key file. It holds the paths and addresses too. User level only.

=item NODE

The name of the node whose key file will be written to C<keys>. Until then the node's elements
reject every packet as C<no keys>, and their scheme's own read handlers are empty.

=item TIME

Seconds since 1970. Its elements' clock starts there, so that protected packets that were captured then
are fresh. The default is the real time.

=item HASH

C<sha256> (the default) or, at user level, C<sha3>, for payloads. A scheme may also take C<keyed>,
which makes its routers several times as fast; C<pathval schemes NAME> says if it does.

=back

Schemes have keywords of their own, such as GROUP. C<pathval schemes> I<NAME> lists one scheme's, and so
does the page of its named source. Like HASH, they must be the same at all nodes. PathInfo accepts
those of every scheme, and ignores those that the chosen one does not use.

=h scheme read-only

The scheme's name.

=h epoch read-only

The current key epoch, or 0 while there are no keys.

=h epoch_began read-only

When pathval-keygen began that key epoch, in seconds since 1970, or 0 if no key file says so.

=h changes read-only

How often pathval-keygen had changed the network's paths when it wrote the key file.

=h keys write-only

Takes the text of a key file, while traffic runs. The first is checked against the node's elements
and the names in their FROM and TO; a later one rotates the keys, as C<reload> does. If that fails,
it says why and the keys stay as they were. At user level write it through a ControlSocket: when a
write fails, a Script logs all that it wrote.

=h reload write-only

Reads FILE again, or the file that is written to it, while traffic runs. If that fails, it says
why and the old keys stay in force.

=h rotate write-only

Moves keys that are in memory to the next epoch.

=h flush write-only

Flushes all path validation elements, until none holds a packet. It does not wait for packets in a
queue or a pull path, so let those drain first. If packets keep coming, it returns with some held.

=e

  net :: PathInfo(SCHEME opt, PATH s r1 r2 d);

=a PathSource, PathRouter, PathDestination, PathForward, PathTamper
*/
class PathInfo : public Element {
  public:
    PathInfo() : _rekey_timer(this) {}
    ~PathInfo() override;
    static void static_initialize();

    const char* class_name() const override { return "PathInfo"; }
    void* cast(const char* name) override;
    int configure_phase() const override { return CONFIGURE_PHASE_INFO; }
    int configure(Vector<String>& conf, ErrorHandler* errh) override;
    int initialize(ErrorHandler* errh) override;
    void take_state(Element* element, ErrorHandler* errh) override;
    void run_timer(Timer* timer) override;
    void add_handlers() override;

  private:
    struct Arguments;

    bool provide_roster();
    int start(const Arguments& arguments, Vector<String>& keywords, ErrorHandler* errh);
    int read_keywords(Vector<String>& keywords, ErrorHandler* errh);
    void warn_of_scheme() const;
    void warn_of_keys() const;
    void begin_period(const Timestamp& start);
    bool has_keys();
    template <class Change>
    int change_keys(ErrorHandler* errh, const Change& change);

    static String read_scheme(Element* element, void*);
    template <auto number_of>
    static String read_of_keys(Element* element, void*);
    static int write_keys(const String& text, Element* element, void*, ErrorHandler* errh);
    static int write_reload(const String& text, Element* element, void*, ErrorHandler* errh);
    static int write_rotate(const String&, Element* element, void*, ErrorHandler* errh);
    static int write_flush(const String&, Element* element, void*, ErrorHandler*);

    pv::LocalNodes _nodes;
    pv::Roster _roster; // in use only in the first PathInfo of a configuration
    bool _has_backend = false;

    pv::Rekeying _rekeying;
    Timer _rekey_timer;
    Timestamp _period_began; // on the steady clock
};

CLICK_ENDDECLS
