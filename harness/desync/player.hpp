#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/run/random_commands.hpp"
#include "harness/subject/subject.hpp"

namespace retick {

/// How often a verb was given, and how often that changed the hash.
struct Tally {
    std::int64_t given = 0;
    std::int64_t effective = 0;
};
using Tallies = std::map<std::string, Tally>;

/// Chooses the inputs of a fuzz run. It rehearses random commands if the subject can, and mostly gives those that
/// change the state, so its aim is good for any system without its knowing any.
class Player {
public:
    /// Is asked before each rehearsal, by its number. False gives that command unrehearsed.
    using MayRehearse = std::function<bool(std::int64_t number)>;

    /// The subject outlives this.
    Player(Subject& subject, std::uint64_t seed, MayRehearse may_rehearse);

    /// For the subject's next tick: the scenario's own, and then any random ones.
    std::vector<Input> next_inputs();
    /// Of the random ones, for every verb.
    const Tallies& tallies() const { return tallies_; }

private:
    void add_command(std::vector<Value>& commands, Random random);

    Subject* subject_;
    RandomCommands dice_;
    Random random_;
    MayRehearse may_rehearse_;
    std::int64_t rehearsals_ = 0;
    /// Each verb as many times as its weight in this run.
    std::vector<const Signature*> deck_;
    Tallies tallies_;
};

}  // namespace retick
