#include "harness/desync/modes.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "sim/engine/data/checker.hpp"

namespace retick {
namespace {

/// glibc fills all memory that it hands out or takes back, but for what passes through its cache for each thread.
constexpr std::string_view poisoned_heap =
    "GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0 "
    "ASAN_OPTIONS=\"$ASAN_OPTIONS:malloc_fill_byte=90:max_malloc_fill_size=1073741824\"";

constexpr std::array modes{
    Mode{"repeat", Mode::Kind::straight, Variation::none, "the same run in another process",
         "a clock, an address, an unseeded generator, or memory that was never written"},
    Mode{"shuffle", Mode::Kind::straight, Variation::shuffle, "tasks in a scrambled order",
         "a parallel pass whose result depends on the order of its tasks"},
    Mode{"threads", Mode::Kind::straight, Variation::threads, "five threads",
         "tasks that write to the same memory, or read what another writes"},
    Mode{"rollback", Mode::Kind::rollback, Variation::none, "rolled back and run again",
         "state outside the fields: a member, a static, or a cache that outlives a restore"},
    Mode{"late-join", Mode::Kind::late_join, Variation::none, "restored in a fresh process",
         "state outside the fields: a member, a static, or a cache that the fields cannot rebuild"},
    Mode{"full-hash", Mode::Kind::straight, Variation::full_hash, "hashed from scratch after every turn",
         "a write that dodged the dirty mark, through a cast or a span kept from an earlier turn"},
    Mode{"caches", Mode::Kind::straight, Variation::drop_caches, "caches emptied before every tick",
         "a cache that is not refreshed when its source changes"},
    Mode{"no-sleep", Mode::Kind::straight, Variation::no_sleep, "every chunk awake",
         "a chunk that sleeps while it has work, or a sleep rule that watches too little"},
    Mode{"scalar", Mode::Kind::straight, Variation::scalar, "no vector instructions",
         "a vector path that rounds or overflows unlike the plain one"},
    Mode{"probes", Mode::Kind::straight, Variation::probes, "probed after every tick",
         "a probe, a reading or a count that changes what it looks at"},
    Mode{"render", Mode::Kind::straight, Variation::render, "rendered now and then",
         "a presenter that changes what it looks at"},
    Mode{"poison", Mode::Kind::straight, Variation::poison_stack, "fresh memory filled with rubbish",
         "memory that is read before it is written", poisoned_heap},
    Mode{"locale", Mode::Kind::straight, Variation::locale, "another locale and time zone",
         "text that is read or written by the locale's rules", "TZ=XXX-13:45"},
    Mode{"addresses", Mode::Kind::straight, Variation::addresses, "memory handed out in another order",
         "an order that depends on addresses: a sort by pointer, or a set or map with pointers for keys"},
};

}  // namespace

std::optional<std::string> Mode::obstacle_in(const Subject& subject) const {
    if (kind == Kind::rollback) return subject.cannot(Ability::restore);
    if (kind == Kind::late_join) return subject.cannot(Ability::load);
    return variation == Variation::none ? std::nullopt : subject.cannot(variation);
}

const Mode& repeat_mode() {
    return modes.front();
}

std::span<const Mode> all_modes() {
    return modes;
}

const Mode& mode_named(const std::string& name) {
    std::vector<std::string> names;
    for (const Mode& mode : modes) names.emplace_back(mode.name);
    return *std::ranges::find(modes, choose(name, names, "mode"), &Mode::name);
}

}  // namespace retick
