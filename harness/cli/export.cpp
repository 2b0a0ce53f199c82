#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/export/arrays.hpp"
#include "harness/export/vdb.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/run/playback.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/schedule/documents.hpp"

namespace retick {
namespace {

TickRange chosen_ticks(const Arguments& arguments) {
    if (arguments.has("--tick") == arguments.has("--ticks"))
        throw InputError("give either --tick T or --ticks FROM:TO");
    if (const auto tick = arguments.integer("--tick", 0, ticks_max)) return {*tick, *tick};
    return TickRange::parse(*arguments.text("--ticks"));
}

/// `flood_000123.vdb`, which Blender and Houdini take for a sequence.
Path numbered(const Path& path, std::int64_t tick) {
    return path.parent_path() / fmt::format("{}_{:06}{}", path.stem().string(), tick, path.extension().string());
}

Json write_grids(const Path& path, Playback& playback, const State& state, std::int64_t tick, const Console& console) {
    if (playback.simulation() == nullptr)
        console.warn("today's systems cannot read this state, so it has its fields but no volumes",
                     Origin(path.string()));
    Json grids = Json::list();
    for (const ExportedGrid& grid : write_vdb(path, state, playback.world().voxel, tick, playback.simulation()))
        grids.append(Json::object({{"name", grid.name}, {"voxels", grid.voxels}}));
    return grids;
}

Json write_arrays(const Path& path, Playback& playback, const State& state, std::int64_t tick, const Console& console) {
    NpzFile file(path);
    const auto add_number = [&](std::string name, Decimal number) {
        const double nearest = to_double(number);
        file.add<double>({std::move(name), "<f8"}, {&nearest, 1});
    };
    file.add<std::int64_t>({"tick", "<i8"}, {&tick, 1});
    add_number("voxel", playback.world().voxel);
    add_fields(file, state);
    if (const Simulation* simulation = playback.simulation()) {
        for (const NamedProbe& probe : playback.session().source().scenario().probes)
            add_number(probe_array_name(probe.name), simulation->measure(probe.probe));
    } else {
        console.warn("today's systems cannot read this state, so it has its fields but no probes",
                     Origin(path.string()));
    }
    Json arrays = Json::list();
    for (const NpzArray& array : file.commit())
        arrays.append(Json::object({{"name", array.name}, {"dtype", array.type}, {"shape", array.shape}}));
    return arrays;
}

/// Returns their names.
Json write_documents(const Path& path, Playback& playback) {
    if (playback.simulation() == nullptr)
        throw InputError(fmt::format(
            "today's systems cannot read this state, so it has no documents; `{} rebase` it first", program_word()));
    const Json documents = ExportDocuments::of(playback.simulation()->view());
    if (documents.keys().empty())
        throw InputError("none of this run's systems has a document to write as JSON; end --out in .vdb for its grids");
    write_file(path, documents.to_string() + "\n");
    return documents.keys();
}

Outcome run_export(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Console& console = invocation.console;
    const TickRange ticks = chosen_ticks(arguments);
    const Path out = *arguments.text("--out");
    const std::string format = extension_of(out);
    if (format != ".vdb" && format != ".npz" && format != ".json")
        throw InputError("--out names the file to write; end it in .vdb, .npz or .json", Origin(out.string()));
    Playback playback(*arguments.text("SOURCE"), *invocation.systems, invocation.session);
    playback.require_tick(ticks.first);
    playback.require_tick(ticks.last);

    const Shard shard = arguments.shard();
    const std::int64_t begin = shard.begin(ticks.count());
    const std::int64_t end = shard.end(ticks.count());
    Progress progress(console, "export", end - begin);
    Json files = Json::list();
    for (std::int64_t index = begin; index < end; ++index) {
        const std::int64_t tick = ticks[index];
        const Path path = arguments.has("--ticks") ? numbered(out, tick) : out;
        const StateHash& hash = playback.at(tick);
        Json file = Json::object({{"tick", tick}, {"hash", hex(hash.sums().hash)}, {"path", path.string()}});
        if (format == ".json") {
            file.set("documents", write_documents(path, playback));
        } else if (format == ".npz") {
            file.set("arrays", write_arrays(path, playback, hash.state(), tick, console));
        } else {
            file.set("grids", write_grids(path, playback, hash.state(), tick, console));
        }
        files.append(file);
        console.say(path.string());
        progress.update(index + 1 - begin);
    }
    return {Json::object({{"files", files}})};
}

}  // namespace

CliCommand export_command() {
    return {
        .name = "export",
        .about = "Write the state as OpenVDB grids or NumPy arrays, or the systems' documents as JSON",
        .options = {source_option,
                    {"--tick", "T", "One tick"},
                    {"--ticks", "FROM:TO[:STEP]", "Several, as FILE_000123.vdb"},
                    {"--out", "FILE", "Where to write: a .vdb, a .npz or a .json", CliOption::Count::required},
                    shard_option},
        .examples =
            "  retick export bug.rtk --tick 412 --out bug.vdb\n"
            "  retick export bug.rtk --tick 412 --out bug.npz\n"
            "  retick export scenarios/trench.toml --ticks 0:600:2 --out flood/trench.vdb",
        .run = run_export,
    };
}

}  // namespace retick
