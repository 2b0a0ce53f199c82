#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/run/random_commands.hpp"
#include "harness/run/session.hpp"

namespace retick {

/// How often a verb was given, and how often that changed the hash.
struct Tally {
    std::int64_t given = 0;
    std::int64_t effective = 0;
};
using Tallies = std::map<std::string, Tally>;

/// Chooses the inputs of a fuzz run. It rehearses random commands on a copy of the world and mostly gives those that
/// change it, so its aim is good for any system without its knowing any.
class Player {
public:
    /// Is asked before each rehearsal, by its number. False gives that command unrehearsed.
    using MayRehearse = std::function<bool(std::int64_t number)>;

    /// The session outlives this.
    Player(Session& session, std::uint64_t seed, MayRehearse may_rehearse);

    /// For the session's next tick: the source's own, and then any random ones.
    std::vector<Input> next_inputs();
    /// Of the random ones, for every verb.
    const Tallies& tallies() const { return tallies_; }

private:
    void add_command(std::vector<Value>& commands, Random random);
    /// The hash just after these commands, were they the next tick's.
    std::uint64_t rehearse(std::span<const Value> commands);

    Session* session_;
    Simulation stage_;
    RandomCommands dice_;
    Random random_;
    MayRehearse may_rehearse_;
    std::int64_t rehearsals_ = 0;
    /// Each verb as many times as its weight in this run.
    std::vector<const Signature*> deck_;
    Tallies tallies_;
};

}  // namespace retick
