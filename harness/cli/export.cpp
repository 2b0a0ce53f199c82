#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/export/arrays.hpp"
#include "harness/export/glb.hpp"
#include "harness/export/vdb.hpp"
#include "harness/export/vox.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/run/playback.hpp"
#include "harness/scenario/camera_motion.hpp"
#include "render/live_scene.hpp"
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

/// The simulation that holds the playback's state, for a format that needs today's systems to give `what`.
Simulation& required_simulation(Playback& playback, std::string_view what) {
    if (playback.simulation() == nullptr)
        throw InputError(fmt::format("today's systems cannot read this state, so it has no {}; `{} rebase` it first",
                                     what, program_word()));
    return *playback.simulation();
}

/// What a frame of the playback's state would show.
class Shown {
public:
    const render::Scene& of(Playback& playback) {
        const View view = required_simulation(playback, "scene").view();
        live_ = render::brought_up_to_date(std::move(live_), view, {}, scene_words_max);
        return live_->scene;
    }

private:
    /// No device has to hold it: 2 GiB is as far as a scene's addresses go.
    static constexpr std::size_t scene_words_max = std::size_t{1} << 29;

    std::unique_ptr<render::LiveScene> live_;
};

/// The scenario's cameras, but for any that follows a row which is not there; without one, an overview.
std::map<std::string, Camera> cameras_in(Playback& playback) {
    const View view = playback.simulation()->view();
    std::map<std::string, Camera> cameras;
    for (const Frame& frame : playback.session().source().scenario().frames) {
        try {
            cameras[frame.name] = camera_in(frame, view);
        } catch (const InputError&) {
            continue;
        }
    }
    if (cameras.empty()) cameras["overview"] = overview_camera(view.world().size);
    return cameras;
}

Outcome export_glb(const Path& path, Playback& playback, const TickRange& ticks, const Console& console) {
    Progress progress(console, "export", ticks.count());
    Shown shown;
    GlbExport glb;
    Json file = Json::object({{"path", path.string()}, {"frames", ticks.count()}});
    for (std::int64_t index = 0; index < ticks.count(); ++index) {
        const StateHash& hash = playback.at(ticks[index]);
        if (index == 0) {
            file.set("tick", ticks.first);
            file.set("hash", hex(hash.sums().hash));
        }
        const render::Scene& scene = shown.of(playback);
        glb.add(playback.simulation()->view(), scene, cameras_in(playback));
        progress.update(index + 1);
    }
    std::move(glb).write(path);
    console.say(path.string());
    return {Json::object({{"files", std::vector<Json>(1, file)}})};
}

Json write_grids(const Path& path, Playback& playback, const State& state, std::int64_t tick, Shown& shown,
                 const Console& console) {
    if (playback.simulation() == nullptr)
        console.warn("today's systems cannot read this state, so it has its fields but no volumes",
                     Origin(path.string()));
    Json grids = Json::list();
    const render::Scene* scene = playback.simulation() != nullptr ? &shown.of(playback) : nullptr;
    for (const ExportedGrid& grid : write_vdb(path, state, playback.world().voxel, tick, playback.simulation(), scene))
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
    const bool is_world = playback.game_name().empty();
    if (is_world) add_number("voxel", playback.world().voxel);
    add_fields(file, state);
    if (const Simulation* simulation = playback.simulation()) {
        for (const NamedProbe& probe : playback.session().source().scenario().probes)
            add_number(probe_array_name(probe.name), simulation->measure(probe.probe));
    } else if (is_world) {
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
    const Json documents = ExportDocuments::of(required_simulation(playback, "documents").view());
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
    if (format != ".glb" && format != ".vox" && format != ".vdb" && format != ".npz" && format != ".json")
        throw InputError("--out names the file to write; end it in .glb, .vox, .vdb, .npz or .json",
                         Origin(out.string()));
    if (format == ".glb" && arguments.has("--shard"))
        throw InputError("a .glb holds a whole range as one animation; leave --shard out");
    Playback playback(*arguments.text("SOURCE"), *invocation.systems, invocation.session);
    if (!playback.game_name().empty() && format != ".npz")
        throw InputError("a game has no voxels to export; end --out in .npz for its state", Origin(out.string()));
    playback.require_tick(ticks.first);
    playback.require_tick(ticks.last);
    if (format == ".glb") return export_glb(out, playback, ticks, console);

    Shown shown;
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
        } else if (format == ".vox") {
            file.set("voxels", write_vox(path, shown.of(playback)));
        } else {
            file.set("grids", write_grids(path, playback, hash.state(), tick, shown, console));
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
        .about = "Write a scene for Blender or MagicaVoxel, or the state as grids, arrays or documents",
        .options = {source_option,
                    {"--tick", "T", "One tick"},
                    {"--ticks", "FROM:TO[:STEP]", "Several, as FILE_000123.vdb, or as one animated .glb"},
                    {"--out", "FILE", "Where to write: a .glb, .vox, .vdb, .npz or .json", CliOption::Count::required},
                    shard_option},
        .examples =
            "  retick export bug.rtk --tick 412 --out bug.vdb\n"
            "  retick export scenarios/tower.toml --ticks 0:240:2 --out tower.glb\n"
            "  retick export bug.rtk --tick 412 --out bug.npz\n"
            "  retick export scenarios/trench.toml --ticks 0:600:2 --out flood/trench.vdb",
        .run = run_export,
    };
}

}  // namespace retick
