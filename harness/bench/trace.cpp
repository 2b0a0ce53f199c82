#include "harness/bench/trace.hpp"

#include <fmt/core.h>

#include <vector>

namespace retick {
namespace {

/// Notes the times within one tick. They are written after it, so that writing is no part of what is shown.
class TurnTimes final : public Observer {
public:
    struct Turn {
        std::size_t system = 0;
        double begin_s = 0;
        double end_s = 0;
    };

    void before_turn(std::size_t system) override { turns.push_back({system, clock.seconds()}); }
    void after_turn(std::size_t /*system*/) override { turns.back().end_s = clock.seconds(); }

    Stopwatch clock;
    std::vector<Turn> turns;
};

std::string event(std::string_view name, double begin_s, double end_s, std::int64_t tick) {
    return fmt::format(
        ",\n{{\"name\":{},\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":{:.3f},\"dur\":{:.3f},\"args\":{{\"tick\":{}}}}}",
        Json(name).to_string(), begin_s * 1e6, (end_s - begin_s) * 1e6, tick);
}

}  // namespace

void write_trace(Session& session, const Path& path) {
    AtomicFile file(path);
    const Json title = Json::object({{"name", session.source().scenario().name}});
    file.write(fmt::format("{{\"traceEvents\":[\n{{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":1,\"args\":{}}}",
                           title.to_string()));
    for (TurnTimes times; !session.finished(); times.turns.clear()) {
        const std::int64_t tick = session.next_tick();
        const double begin_s = times.clock.seconds();
        session.advance(&times);
        const double end_s = times.clock.seconds();
        file.write(event("tick", begin_s, end_s, tick));
        for (const TurnTimes::Turn& turn : times.turns) {
            file.write(event(session.simulation().systems()[turn.system].info.name, turn.begin_s, turn.end_s, tick));
        }
        if (!times.turns.empty()) file.write(event("hash", times.turns.back().end_s, end_s, tick));
    }
    file.write("\n]}\n");
    file.commit();
}

}  // namespace retick
