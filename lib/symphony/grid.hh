// One session's share of the grid of section III-B: a row for each group that is coming in, and in
// it a cell for each OrderTag, so nothing is ever sorted.
#pragma once
#include "lib/symphony/header.hh"

namespace pathval::symphony {

/// Tells groups apart. The 8-bit GroupTag alone would repeat within a millisecond.
struct GroupName {
    u64 tags; // the first sequence number, the version, the key epoch's tag, GroupSize and GroupTag
    u64 more; // in Symphony-PR: the Timestamp, `origin` and `members`

    explicit GroupName(const Header& header)
        : tags(u64(header.first_sequence()) << 32 | header.prefix.version() << 24 |
               header.prefix.epoch_tag() << 16 | header.tags.size << 8 | header.tags.group),
          more(0) {}
    GroupName() = default;
    void add(const WholeHeader& header) {
        more = u64(header.time) << 32 | header.origin << 16 | header.members;
    }

    u32 first_sequence() const { return u32(tags >> 32); }
    u32 epoch_tag() const { return u8(tags >> 16); }
    u32 size() const { return u8(tags >> 8); }
    /// How many packets make it whole.
    u32 members() const { return more ? count_bits(u16(more)) : size(); }

    bool operator==(const GroupName& other) const {
        return tags == other.tags && more == other.more;
    }
};

class alignas(cache_line) Grid {
  public:
    struct Row {
        GroupName name;
        Datagram* cells; // an empty one has no data
        u32 missing;
        u32 since;     // in ticks
        bool repeated; // a group of this name came whole not long ago
        Row *older, *newer, *same_bucket;
    };

    [[nodiscard]] bool allocate(u32 rows, u32 columns);

    /// The row of this name, or null.
    Row* find(const GroupName& name) {
        if (_newest && _newest->name == name)
            return _newest;
        Row* row = _newest ? bucket(name).first : nullptr;
        while (row && !(row->name == name))
            row = row->same_bucket;
        return row;
    }

    bool full() const { return _unused == nullptr; }
    Row* oldest() const { return _oldest; }
    /// The grid must not be full.
    Row& open(GroupName name, u32 now);
    /// The caller has emptied its cells.
    void close(Row& row);

    Lock lock;

  private:
    struct Bucket {
        Row* first;
        GroupName last_whole;
    };

    Bucket& bucket(const GroupName& name) {
        return _buckets[u64(name.first_sequence() * 0x9e3779b1U) * _buckets.size() >> 32];
    }

    Row *_oldest = nullptr, *_newest = nullptr, *_unused = nullptr;
    Array<Row> _rows;
    Array<Bucket> _buckets;
    Array<Datagram> _cells;
};

} // namespace pathval::symphony
