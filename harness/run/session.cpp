#include "harness/run/session.hpp"

namespace retick {
namespace {

using Clock = Timings::Clock;

class TurnWatcher final : public Observer {
public:
    TurnWatcher(Simulation& simulation, std::span<const Fault> faults, Timings* timings, Observer* next)
        : simulation_(simulation), faults_(faults), timings_(timings), next_(next) {}

    void before_turn(std::size_t system) override {
        if (next_ != nullptr) next_->before_turn(system);
        began_ = Clock::now();
    }

    void after_turn(std::size_t system) override {
        if (timings_ != nullptr) timings_->add_turn(system, Clock::now() - began_);
        for (const Fault& fault : faults_) fault.after_turn(simulation_, system);
        if (next_ != nullptr) next_->after_turn(system);
    }

private:
    Simulation& simulation_;
    std::span<const Fault> faults_;
    Timings* timings_;
    Observer* next_;
    Clock::time_point began_;
};

}  // namespace

Session::Session(const Source& source, SessionOptions options)
    : source_(&source),
      options_(std::move(options)),
      simulation_(source.scenario().config, options_.run, source.systems()),
      timings_(simulation_.systems()) {}

void Session::require_faults_to_fit() const {
    for (const Fault& fault : options_.faults) {
        if (const auto reason = fault.obstacle(simulation_, source_->first_tick(), source_->last_tick())) {
            throw fault.never_fires(*reason);
        }
    }
}

const StateHash& Session::advance(Observer* observer) {
    // Building the world is set-up, and is not timed.
    const bool building = !std::exchange(started_, true);
    std::vector<Value> commands;
    if (!building) {
        for (Input& input : source_->inputs_at(next_tick())) commands.push_back(std::move(input.command));
    }
    TurnWatcher watcher(simulation_, options_.faults, building ? nullptr : &timings_, observer);

    const Clock::time_point began = Clock::now();
    const std::vector<Notice> notices =
        building ? simulation_.build(source_->scenario().build, &watcher) : simulation_.step(commands, &watcher);
    const Clock::time_point stepped = Clock::now();
    const StateHash& hash = simulation_.hash();
    const Clock::time_point hashed = Clock::now();
    if (!building) timings_.add_tick(hashed - began, hashed - stepped);

    if (options_.on_notice) {
        for (const Notice& notice : notices) options_.on_notice(simulation_.tick(), notice);
    }
    return hash;
}

void Session::seek(std::int64_t tick) {
    source_->require_tick(tick);
    while (next_tick() <= tick) advance();
}

}  // namespace retick
