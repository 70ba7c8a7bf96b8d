#include "lib/symphony/grid.hh"

namespace pathval::symphony {

bool Grid::allocate(u32 rows, u32 columns) {
    if (!_rows.extend(rows) || !_buckets.extend(rows) || !_cells.extend(rows * columns))
        return false;
    for (u32 i = 0; i < rows; ++i) {
        _rows[i].cells = &_cells[i * columns];
        _rows[i].newer = _unused;
        _unused = &_rows[i];
    }
    return true;
}

Grid::Row& Grid::open(GroupName name, u32 now) {
    Row& row = *_unused;
    Bucket& home = bucket(name);
    _unused = row.newer;
    row = {name,    row.cells, name.members(), now, home.last_whole == name,
           _newest, nullptr,   home.first};
    home.first = _newest = (_newest ? _newest->newer : _oldest) = &row;
    return row;
}

void Grid::close(Row& row) {
    Bucket& home = bucket(row.name);
    Row** link = &home.first;
    while (*link != &row)
        link = &(*link)->same_bucket;
    *link = row.same_bucket;
    if (row.missing == 0)
        home.last_whole = row.name;

    (row.older ? row.older->newer : _oldest) = row.newer;
    (row.newer ? row.newer->older : _newest) = row.older;
    row.newer = _unused;
    _unused = &row;
}

} // namespace pathval::symphony
