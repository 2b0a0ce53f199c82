#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/engine/schedule/tick.hpp"

namespace retick {

/// Knows, for each substance, which accounts book it and how to count it in the state.
class Ledger {
public:
    struct Balance {
        std::string substance;
        std::int64_t counted = 0;
        std::int64_t booked = 0;
    };

    void add_account(const std::string& substance, const Account& account, std::int64_t scale);
    void add_count(const std::string& substance, std::function<std::int64_t(const View&)> count);

    /// How many of an account's units make one unit of a hand-over.
    std::int64_t scale_of(const Account& account) const;

    /// In order of substance. Counting reads the whole state.
    std::vector<Balance> balances(const View& view) const;
    /// Counted minus booked, for the substance that is furthest out. A sum could hide two errors that cancel.
    std::int64_t error(const View& view) const;

private:
    struct Substance {
        /// Names, because an Account only points at its own.
        std::vector<std::string> accounts;
        std::vector<std::function<std::int64_t(const View&)>> counts;
    };

    std::map<std::string, Substance> substances_;
    /// By the key of the account.
    std::map<std::uint64_t, std::int64_t> scales_;
};

}  // namespace retick
