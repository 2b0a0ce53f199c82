#include "harness/replay/testing/scribbles.hpp"

#include <algorithm>
#include <array>

namespace retick {
namespace {

std::vector<FieldInfo> scribble_fields(Int3 size) {
    const std::vector<Column> pair{{"id", 4, false, 0, 0}, {"speed", 4, true, 16, 4}};
    return {{"test.blobs", "test", "", Layout(FieldKind::blob), {{"value", 2}}},
            {"test.cells", "test", "", Layout(FieldKind::grid3, size), {{"value", 2}}},
            {"test.columns", "test", "", Layout(FieldKind::grid2, {size.x, size.y, 2}), {{"value", 4}}},
            {"test.rows", "test", "", Layout(FieldKind::table), pair},
            {"test.wind", "test", "", Layout(FieldKind::global), pair}};
}

}  // namespace

Scribbles::Scribbles(Int3 size) : state_(scribble_fields(size)), hash_(state_) {}

void Scribbles::scribble(std::int64_t tick, int edits) {
    for (int edit = 0; edit < edits; ++edit) {
        const auto draw = [&](std::uint64_t what, std::uint64_t limit) {
            return mix(mix(mix(tick + 1) + edit) + what) % limit;
        };
        Field& field = state_[draw(0, state_.size())];
        const auto chunk = static_cast<ChunkId>(draw(
            1, field.layout().is_grid() ? field.layout().chunk_limit() : std::min(field.layout().chunk_limit(), 90U)));
        const std::array<std::uint64_t, 4> noise{draw(2, 1U << 30), draw(3, 9), draw(4, 9), draw(5, 9)};
        const ByteSpan bytes = std::as_bytes(std::span(noise));
        const std::uint64_t how = draw(6, 5);
        if (how == 0) {
            field.store(chunk, {});
        } else if (field.layout().kind() == FieldKind::blob) {
            field.store(chunk, bytes.first(field.record_bytes() * (1 + draw(7, 16))));
        } else if (how == 1) {
            field.fill(chunk, bytes.first(field.record_bytes()));
        } else {
            std::ranges::copy(bytes.first(field.record_bytes()),
                              field.edit(chunk) + draw(7, field.layout().chunk_records()) * field.record_bytes());
        }
    }
}

const StateHash& Scribbles::hash() {
    hash_.update();
    return hash_;
}

ReplayHeader Scribbles::header(std::int64_t first_tick, std::int64_t keyframe_ticks) const {
    return {.scenario = Value::table({{"name", "scribbles"}}),
            .rules = {{"test", 1}},
            .fields = state_.infos(),
            .first_tick = first_tick,
            .built = false,
            .keyframe_ticks = keyframe_ticks};
}

std::vector<RecordedTick> record_scribbles(const Path& path, const ScribbleOptions& options) {
    Scribbles world;
    const auto model = std::make_shared<const Bytes>(100, std::byte{7});
    Recorder recorder(path, world.header(options.first_tick, options.keyframe_ticks), {{asset_name(*model), model}});
    std::vector<RecordedTick> ticks;
    Value camera;
    for (std::int64_t step = 0; step <= options.ticks; ++step) {
        RecordedTick tick{.tick = options.first_tick + step};
        if (step % 5 == 3) {
            tick.inputs = {{tick.tick, 0, 1, Value::table({{"do", "dig"}, {"radius", Decimal("2.5")}})},
                           {tick.tick, 3, static_cast<std::uint32_t>(step), Value::table({{"do", "undo"}})}};
        }
        if (step % 7 == 6) recorder.camera(camera = Value::table({{"fov", step}}));
        if (step == 4) recorder.note({tick.tick, "it begins here", "qa"});
        recorder.begin_tick(tick.inputs);
        if (step % 9 != 5) world.scribble(step, options.edits);
        recorder.end_tick(world.hash());
        tick.digest = TickDigest::of(world.hash());
        tick.camera = camera;
        ticks.push_back(tick);
    }
    if (options.finish) recorder.finish();
    return ticks;
}

StateSums sums_of(const State& state) {
    return StateHash(state).update();
}

std::vector<RecordedTick> read_everything(const Replay& replay) {
    const Survey survey = replay.survey();
    replay.assets();
    std::vector<RecordedTick> ticks;
    if (!replay.has_ticks()) return ticks;
    TickReader reader = replay.read_from(replay.first_tick());
    do {
        ticks.push_back(*reader);
    } while (reader.next());
    for (const std::int64_t tick : survey.keyframes) {
        const Keyframe keyframe = replay.keyframe_for(tick);
        if (sums_of(replay.state_of(keyframe)) != keyframe.digest.sums) throw InputError("a keyframe loads wrongly");
    }
    return ticks;
}

}  // namespace retick
