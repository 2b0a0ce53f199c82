#include "sim/systems/terrain/hand_overs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/space/flood_fill.hpp"
#include "sim/space/hand_overs.hpp"
#include "sim/systems/terrain/editor.hpp"

namespace retick::terrain {
namespace {

/// Those of some voxels that are not air, in order and each once.
std::vector<Int3> filled_among(const View& view, std::vector<Int3> cells) {
    const auto materials = view.read(material);
    std::erase_if(cells, [&](Int3 cell) { return materials.at(cell) == air; });
    std::ranges::stable_sort(cells);
    cells.erase(std::ranges::unique(cells).begin(), cells.end());
    return cells;
}

void carry_off(const Editor& editor, std::span<const Int3> cells) {
    std::vector<Patch> patches;
    for (const Int3 cell : cells) append_voxel(patches, cell, {});
    editor.transfer(patches, -std::ssize(cells));
}

std::vector<Detached> connected_chunks(const View& view, std::span<const Int3> cells, StrokeId stroke) {
    const Voxels voxels(view);
    space::VoxelMarks<bool> is_waiting;
    for (const Int3 cell : cells) is_waiting[cell] = true;
    std::vector<Detached> chunks;
    for (const Int3 seed : cells) {
        if (!std::exchange(is_waiting[seed], false)) continue;
        std::vector<Int3> part{seed};
        space::flood_fill(part, [&](Int3 cell) {
            for (const Int3 step : space::face_steps) {
                if (std::exchange(is_waiting[cell + step], false)) part.push_back(cell + step);
            }
            return true;
        });
        std::ranges::stable_sort(part);
        Detached& chunk = chunks.emplace_back(Detached{.stroke = stroke});
        for (const Int3 cell : part) {
            chunk.bounds = chunk.bounds.joined({cell, cell});
            chunk.voxels.push_back({cell, voxels.at(cell)});
        }
    }
    return chunks;
}

void loosen(Tick& tick, const Loosen& request) {
    const std::vector<Int3> cells = filled_among(tick, request.voxels);
    std::vector<Detached> chunks = connected_chunks(tick, cells, request.stroke);
    const Cause cause = request.cause == Cause::tool || request.cause == Cause::undo ? Cause::impact : request.cause;
    carry_off(Editor(tick, cause, request.stroke), cells);
    for (Detached& chunk : chunks) tick.hand_over(booked, std::move(chunk));
}

void take_deposit(Tick& tick, const Deposit& deposit) {
    std::int64_t count = 0;
    for (const Patch& patch : deposit.patches)
        count += patch.voxel.material == air ? 0 : patch.box.clipped(tick.world().bounds()).volume();
    Editor(tick, Cause::settle, deposit.stroke).transfer(deposit.patches, count);
    tick.receive(booked, count);
}

void take_excavation(Tick& tick, const Excavation& excavation) {
    const std::vector<Int3> cells = filled_among(tick, excavation.voxels);
    carry_off(Editor(tick, Cause::impact, excavation.stroke), cells);
    tick.receive(booked, -std::ssize(cells));
}

void put_back(Tick& tick, const Detached& chunk) {
    Deposit deposit{.stroke = chunk.stroke};
    for (const auto& [at, voxel] : chunk.voxels) append_voxel(deposit.patches, at, voxel);
    take_deposit(tick, deposit);
    tick.warn(
        fmt::format("no system takes the {} voxels that were cut loose at {}, so they stay; turn on collapse or bodies",
                    chunk.voxels.size(), Value(chunk.bounds).to_string()));
}

}  // namespace

void declare_hand_overs(Setup& setup) {
    setup.on<Loosen>(loosen);
    setup.takes<Deposit>({.rank = 0, .take = take_deposit});
    setup.takes<Excavation>({.rank = 0, .take = take_excavation});
    setup.takes<Detached>({.rank = 0, .take = put_back});
}

}  // namespace retick::terrain
