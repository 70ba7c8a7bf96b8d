// What the sources share: holding packets until they make a group (section IV-B).
#pragma once
#include "lib/core/sender.hh"
#include "lib/symphony/member_proofs.hh"

namespace pathval::symphony {

class GroupingSource : public Role, public Holder {
  public:
    [[nodiscard]] bool load(const Setup& setup);

    u32 overhead() const final;
    void process(Burst burst, Context& context) final;
    void tick(Context& context) final;
    void flush(Context& context) final;
    void inherit(Role& old) final;

  protected:
    struct Work {
        Batch batch;
        // These two are by lane.
        Stamp stamps[max_burst];
        u8 group_tags[max_burst];
        // The rest is for Symphony-PR, which takes one group's members at a time.
        const AesKey* keys[max_burst];
        DeltaInput delta_inputs[max_burst];
        Block deltas[max_burst];
        Epsilons epsilons;
        MemberProofs proofs;
    };

    /// Gives headers to the packets of work.batch, whose groups are all marked `hashed`.
    virtual void construction(Work& work) const = 0;

    /// Algorithm 1, lines 5-7: each packet gets a header, with SessionID and the three tags.
    void open_headers(Work& work) const;
    /// Line 14: puts each group's h into batch.chain.inputs. It follows Batch::hash().
    static void compose_h(Work& work);

    const Sessions& sessions() const { return _sessions; }

    Hash _hash = Hash::sha256;

  private:
    /// The group being filled for one session.
    struct alignas(cache_line) OpenGroup {
        Lock lock;
        u32 session;
        u32 target;
        u32 size;
        u32 since; // in ticks
        u8 tag;
        Array<Datagram> members;
    };

    static Work& begin(Context& context);
    void add(Datagram& packet, Work& work, Context& context);
    void close(OpenGroup& group, Work& work, u64 now);
    template <class Due>
    void close_those(Context& context, const Due& due);
    void send(Work& work, Context& context) const;

    Sender _sender;
    Sessions _sessions;
    Array<OpenGroup> _open; // by session
    Atomic<u32> _ticks;
};

} // namespace pathval::symphony
