#include "harness/desync/evidence.hpp"

#include <fmt/core.h>

#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/replay/named_assets.hpp"
#include "harness/replay/state_codec.hpp"

namespace retick {
namespace {

void record_tick(const Subject& ours, const Desync& desync, const Path& path) {
    const TickStates& states = desync.states;
    const Scenario& scenario = ours.scenario();
    ReplayHeader header =
        states.before ? ours.replay_header(desync.tick - 1, false) : ours.replay_header(desync.tick, !scenario.start);
    const Assets assets = assets_named_by(header.scenario, scenario.config.assets);
    Recorder recorder(path, std::move(header), assets);
    // A recorder follows the changes of one state.
    State state(ours.fields());
    StateHash hash(state);
    const auto end_tick_with = [&](const FrozenState& frozen) {
        copy_state(frozen.state(), state);
        hash.update();
        recorder.end_tick(hash);
    };
    if (states.before) {
        end_tick_with(*states.before);
        recorder.add_assets(assets_named_by(scenario.inputs_at(desync.tick), scenario.config.assets));
        recorder.begin_tick(scenario.inputs_at(desync.tick));
    }
    end_tick_with(*states.after);
    recorder.keyframe(hash);
    recorder.finish();
}

Image draw_place(const SubjectFactory& factory, Scenario scenario, const Desync& desync) {
    scenario.begin_at(desync.tick);
    scenario.start = Start{desync.tick, {desync.states.after, &desync.states.after->state()}};
    const std::unique_ptr<Subject> model = factory.open(std::move(scenario), {.plain = true});
    model->advance();
    return model->draw_marked(*model->save(), desync.fields);
}

}  // namespace

void Evidence::add_to(Details& details) const {
    if (frame) details.emplace_back("frame", path_word(*frame));
    if (replay) details.emplace_back("replay", path_word(*replay));
}

void Evidence::add_to(Json& object) const {
    object.set("frame", frame);
    object.set("replay", replay);
}

Evidence leave_evidence(const SubjectFactory& factory, const Subject& ours, Desync& desync,
                        const EvidenceOptions& options) {
    if (!desync.states.after) return {};
    const auto attempt = [&](std::string_view what, std::string_view extension, const auto& write) {
        try {
            const std::string name = fmt::format("{}_desync_{:06}.{}", ours.scenario().name, desync.tick, extension);
            return std::optional(write(options.folder / name).string());
        } catch (const std::runtime_error& error) {
            desync.notes.push_back(fmt::format("the {} was skipped: {}", what, error.what()));
            return std::optional<std::string>();
        }
    };
    Evidence evidence{attempt("replay", "rtk", [&](const Path& path) {
        const TemporaryFolder folder;
        record_tick(ours, desync, folder / "tick.rtk");
        return copy_under_free_name(path, folder / "tick.rtk");
    })};
    // Few games draw, so that is nothing to note.
    if (!ours.scenario().game.empty() && (ours.cannot(Ability::draw) || ours.cannot(Ability::load))) return evidence;
    if (!options.frame || !evidence.replay) return evidence;
    evidence.frame = attempt("frame", "png", [&](const Path& path) {
        for (const Ability ability : {Ability::draw, Ability::load}) {
            if (const auto reason = ours.cannot(ability)) throw EnvironmentError(*reason);
        }
        return write_under_free_name(path, encode_png(draw_place(factory, ours.scenario(), desync)));
    });
    return evidence;
}

}  // namespace retick
