#pragma once
#include <vector>

/// A growable array that counts in ints.
template <typename T>
class Vector : public std::vector<T> {
  public:
    using std::vector<T>::vector;
    int size() const { return static_cast<int>(std::vector<T>::size()); }
};
