// A fixture whose tests run once for each scheme.
#pragma once
#include "test/unit/testbed.hh"

#include <algorithm>
#include <gtest/gtest.h>

namespace testbed {

class EachScheme : public testing::TestWithParam<const Scheme*> {
  protected:
    void SetUp() override {
        if (GetParam()->unavailable)
            GTEST_SKIP() << GetParam()->unavailable;
    }

    Driver driver;
    Random random{1};
};

inline std::string test_name_of(const testing::TestParamInfo<const Scheme*>& info) {
    std::string name = info.param->name;
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
}

#define INSTANTIATE_FOR_EACH_SCHEME(Fixture)                                                       \
    INSTANTIATE_TEST_SUITE_P(Schemes, Fixture,                                                     \
                             testing::ValuesIn(schemes().begin(), schemes().end()), test_name_of)

} // namespace testbed
