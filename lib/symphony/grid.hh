// One session's share of the grid of section III-B: a row for each group that is coming in, and in
// it a cell for each OrderTag, so nothing is ever sorted.
#pragma once
#include "lib/crypto/crypto.hh"
#include "lib/wire/datagram.hh"

namespace pathval::symphony {

/// Tells groups apart. The 8-bit GroupTag alone would repeat within a millisecond.
struct GroupName {
    u32 first_sequence;
    u32 timestamp; // this, `members` and `origin` are for Symphony-PR
    u16 members;
    u8 origin, tag, size, epoch;
    u16 zero;

    bool operator==(const GroupName& other) const { return same_bytes(this, &other, sizeof other); }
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
        Row* row = bucket(name).first;
        while (row && !(row->name == name))
            row = row->same_bucket;
        return row;
    }

    bool full() const { return _unused == nullptr; }
    Row* oldest() const { return _oldest; }
    /// The grid must not be full.
    Row& open(const GroupName& name, u32 expected, u32 now);
    /// The caller has emptied its cells.
    void close(Row& row);

    Lock lock;

  private:
    struct Bucket {
        Row* first;
        GroupName last_whole;
    };

    Bucket& bucket(const GroupName& name) {
        return _buckets[u64(name.first_sequence * 0x9e3779b1U) * _buckets.size() >> 32];
    }

    Row *_oldest = nullptr, *_newest = nullptr, *_unused = nullptr;
    Array<Row> _rows;
    Array<Bucket> _buckets;
    Array<Datagram> _cells;
};

} // namespace pathval::symphony
