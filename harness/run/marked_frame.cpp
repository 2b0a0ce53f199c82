#include "harness/run/marked_frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace retick {
namespace {

std::optional<Box> position_of_row(const Field& field, const RecordAddress& address) {
    const std::byte* record = field.data(address.chunk) + address.record * field.record_bytes();
    const std::vector<Column>& columns = field.info().columns;
    std::array<std::int32_t, 3> parts{};
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
        const auto column = std::ranges::find(columns, fmt::format("position.{}", "xyz"[axis]), &Column::name);
        if (column == columns.end()) return std::nullopt;
        parts.at(axis) = static_cast<std::int32_t>(column->load(record) >> column->fraction_bits);
    }
    const Int3 voxel{parts[0], parts[1], parts[2]};
    return Box{voxel, voxel};
}

/// From above the south-west, near enough to tell one voxel from the next, and outside the world.
Camera camera_on(const Box& mark, Int3 world_size) {
    constexpr int clearance = 24;
    const Int3 target{mark.low.x, mark.low.y, (2 * mark.low.z + mark.high.z) / 3};
    const int height = world_size.z - target.z + clearance;
    return {Vec3::centre_of(target + Int3{-height / 2, -height, height}), Vec3::centre_of(target)};
}

}  // namespace

std::optional<Box> voxels_at(const Field& field, const Place& place, Int3 world_size) {
    const Layout& layout = field.layout();
    const std::optional<RecordAddress> address = layout.locate(place);
    if (!address) return std::nullopt;
    std::optional<Box> box;
    if (layout.kind() == FieldKind::table) box = position_of_row(field, *address);
    if (layout.is_grid()) {
        const bool is_column = layout.kind() == FieldKind::grid2;
        const auto part = [&](std::size_t axis) { return static_cast<std::int32_t>(place[axis]) * layout.cell_size(); };
        const Int3 low{part(0), part(1), is_column ? 0 : part(2)};
        const int side = layout.cell_size();
        box = Box{low, low + Int3{side - 1, side - 1, is_column ? world_size.z - 1 : side - 1}};
    }
    return box && Box::of_size(world_size).contains(box->low) ? box : std::nullopt;
}

Image marked_frame(Renderer& renderer, const Simulation& simulation, std::span<const FieldDifference> differences) {
    const Int3 world_size = simulation.view().world().size;
    RenderSettings settings;
    for (const FieldDifference& difference : differences) {
        const Field* field = simulation.state().find(difference.field);
        if (field == nullptr || difference.cells.empty() || !settings.marks.empty()) continue;
        if (const auto box = voxels_at(*field, difference.cells[0].at, world_size)) settings.marks.push_back(*box);
    }
    const Camera camera =
        settings.marks.empty() ? overview_camera(world_size) : camera_on(settings.marks[0], world_size);
    return renderer.render(simulation.view(), camera, settings);
}

}  // namespace retick
