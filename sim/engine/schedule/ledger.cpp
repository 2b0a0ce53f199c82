#include "sim/engine/schedule/ledger.hpp"

#include <cstdlib>
#include <utility>

namespace retick {

void Ledger::add_account(const std::string& substance, const Account& account, std::int64_t scale) {
    substances_[substance].accounts.emplace_back(account.name);
    scales_[account.key] = scale;
}

std::int64_t Ledger::scale_of(const Account& account) const {
    const auto found = scales_.find(account.key);
    RETICK_ASSERT(found != scales_.end(), std::string(account.name) + " was never declared with Setup::books");
    return found->second;
}

void Ledger::add_count(const std::string& substance, std::function<std::int64_t(const View&)> count) {
    substances_[substance].counts.push_back(std::move(count));
}

std::vector<Ledger::Balance> Ledger::balances(const View& view) const {
    std::vector<Balance> all;
    for (const auto& [name, substance] : substances_) {
        Balance& balance = all.emplace_back(Balance{.substance = name});
        for (const auto& count : substance.counts) balance.counted += count(view);
        for (const std::string& account : substance.accounts) balance.booked += view.read(Account(account));
    }
    return all;
}

std::int64_t Ledger::error(const View& view) const {
    std::int64_t worst = 0;
    for (const Balance& balance : balances(view)) {
        const std::int64_t difference = balance.counted - balance.booked;
        if (std::abs(difference) > std::abs(worst)) worst = difference;
    }
    return worst;
}

}  // namespace retick
