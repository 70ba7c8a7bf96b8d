// What holds for every scheme, in full bursts.
#include "lib/keys/key_file.hh"
#include "test/unit/testbed.hh"

#include <gtest/gtest.h>
#include <set>

namespace testbed {
namespace {

class EachScheme : public testing::TestWithParam<const Scheme*> {
  protected:
    void SetUp() override {
        if (GetParam()->unavailable)
            GTEST_SKIP() << GetParam()->unavailable;
    }

    Driver driver;
    Random random{1};
};

TEST_P(EachScheme, BadPacketsInABurstCostOnlyThemselves) {
    Network network(GetParam()->name, {"s r d"}, {/*group*/ 1});
    std::vector<Bytes> packets, expected;
    for (u32 i = 0; i < 200; ++i)
        packets.push_back(ip_packet(1 + random.below(300), u8(i)));
    std::vector<Bytes> sent = driver.pass(*network.role(Duty::source, "s"), packets);
    ASSERT_EQ(sent.size(), packets.size());
    for (u32 i = 0; i < sent.size(); ++i) {
        switch (random.below(6)) {
        case 0:
            sent[i].back() ^= 1;
            break;
        case 1:
            sent[i].resize(random.below(sent[i].size()));
            break;
        case 2:
            sent[i][sizeof(Ipv4) + 7] ^= 1;
            break; // the sequence number
        default:
            expected.push_back(packets[i]);
        }
    }
    sent = driver.pass(*network.role(Duty::router, "r", "s"), sent);
    EXPECT_EQ(driver.pass(*network.role(Duty::destination, "d", "r"), sent), expected);
}

TEST_P(EachScheme, ASourceWithoutMemoryRejectsAndChangesNothing) {
    Network network(GetParam()->name, {"s r d"});
    driver.out_of_memory = true;
    const std::vector<Outcome> outcomes =
        driver.run(*network.role(Duty::source, "s"), {ip_packet(9)});
    ASSERT_EQ(outcomes.size(), 1U);
    EXPECT_EQ(outcomes[0].verdict, Verdict::no_memory);
    EXPECT_EQ(outcomes[0].bytes, ip_packet(9));
}

TEST_P(EachScheme, KeyFilesReadBackAndEveryCutIsNoticed) {
    Network network(GetParam()->name, {"s r d", "d r s"});
    Text text, again, why;
    ASSERT_TRUE(format_key_file(*network.keyring->keys_of(1, why), text));
    NodeKeys read;
    ASSERT_TRUE(parse_key_file(text.chars(), read, why)) << string_of(why);
    ASSERT_TRUE(format_key_file(read, again));
    EXPECT_EQ(string_of(again), string_of(text));
    for (u32 size = 0; size + 1 < text.size(); size += 1 + size / 100) {
        NodeKeys cut;
        ASSERT_FALSE(parse_key_file({text.chars().data(), size}, cut, why)) << size;
    }
}

INSTANTIATE_TEST_SUITE_P(Schemes, EachScheme, testing::ValuesIn(schemes().begin(), schemes().end()),
                         [](const auto& info) {
                             std::string name = info.param->name;
                             std::replace(name.begin(), name.end(), '-', '_');
                             return name;
                         });

TEST(Schemes, HaveCodesOfTheirOwn) {
    std::set<u32> codes;
    for (const Scheme* scheme : schemes())
        EXPECT_TRUE(scheme->code < 32 && codes.insert(scheme->code).second) << scheme->name;
}

} // namespace
} // namespace testbed
