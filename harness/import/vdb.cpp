#include "harness/import/vdb.hpp"

#include <fmt/core.h>
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <type_traits>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using NumberGrids = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Int32Grid>;
constexpr std::int64_t cells_max = std::int64_t{1} << 30;
constexpr int coordinate_max = 1 << 29;

openvdb::GridPtrVec read_grids(const Path& file) {
    openvdb::initialize();
    try {
        std::ifstream stream(file, std::ios::binary);
        // Without this OpenVDB reads on past the end of a file that is cut off, and believes what it gets.
        stream.exceptions(std::ios::failbit | std::ios::badbit);
        return *openvdb::io::Stream(stream, /*delayLoad=*/false).getGrids();
    } catch (const std::ios::failure&) {
        throw InputError("this .vdb file is cut off or cannot be opened; export it again from its source");
    } catch (const std::exception& error) {
        throw InputError(
            fmt::format("this .vdb file cannot be read ({}); export it again from its source", excerpt(error.what())));
    }
}

/// The box around a grid's active voxels, with the axes of the world.
Box bounds_of(const openvdb::GridBase& grid, bool is_y_up) {
    const openvdb::CoordBBox active = grid.evalActiveVoxelBoundingBox();
    if (active.empty())
        throw InputError(
            fmt::format("the grid \"{}\" is empty; name another with the key grid", excerpt(grid.getName())));
    const auto corner = [&](const openvdb::Coord& at) {
        if (std::min({at.x(), at.y(), at.z()}) < -coordinate_max ||
            std::max({at.x(), at.y(), at.z()}) > coordinate_max) {
            throw InputError("this grid lies too far from its origin; move it closer");
        }
        return is_y_up ? Int3{at.x(), -at.z(), at.y()} : Int3{at.x(), at.y(), at.z()};
    };
    const Box box = Box::between(corner(active.min()), corner(active.max()));
    const Int3 size = box.size();
    if (std::max({size.x, size.y, size.z}) > terrain::model_side_max || box.volume() > cells_max) {
        throw InputError(fmt::format("this grid spans {}x{}x{} voxels; resample it to within {} a side and {} in all",
                                     size.x, size.y, size.z, terrain::model_side_max, cells_max));
    }
    return box;
}

template <class Grid>
terrain::Model model_of(const Grid& grid, const Value& arguments) {
    const bool is_y_up = arguments["up"] == Value("y");
    const bool is_level_set = grid.getGridClass() == openvdb::GRID_LEVEL_SET;
    const bool has_threshold = arguments.has("threshold");
    // One division and comparisons, all of which IEEE 754 fixes to the bit.
    const double threshold =
        has_threshold ? static_cast<double>(arguments["threshold"].number().billionths()) / Decimal::unit : 0;
    // Beyond its narrow band a level set holds one value on each side, which says nothing of the distance.
    const auto refuse_threshold = [&](std::string_view side, auto limit) {
        throw InputError(fmt::format(
            "this level set stores no level {} its background value, {}, so threshold cannot be {}; bring threshold "
            "nearer to 0, or export a wider band",
            side, limit, threshold));
    };
    using Stored = typename Grid::ValueType;
    // In the grid's own precision, as a background of 0.3 is a little more than 0.3 as a float.
    const double level = std::is_same_v<Stored, float> ? double{static_cast<float>(threshold)} : threshold;
    if (is_level_set && threshold > 0 && level >= static_cast<double>(grid.background()))
        refuse_threshold("at or above", grid.background());
    const auto voxels = grid.getConstUnsafeAccessor();
    std::vector<terrain::ModelRun> runs;
    bounds_of(grid, is_y_up).for_each([&](Int3 at) {
        Stored stored{};
        const bool is_active =
            voxels.probeValue(is_y_up ? openvdb::Coord(at.x, at.z, -at.y) : openvdb::Coord(at.x, at.y, at.z), stored);
        const auto value = static_cast<double>(stored);
        if (is_level_set && !is_active && value < 0 && level < value) refuse_threshold("below", stored);
        if (is_level_set ? value <= threshold : is_active && (!has_threshold || value >= threshold)) {
            terrain::append_run(runs, {at, 1});
        }
    });
    if (runs.empty()) throw InputError("no voxel of this grid is within the threshold; change the key threshold");
    return terrain::model_of_runs(runs);
}

}  // namespace

terrain::Model read_vdb(const Path& file, const Value& arguments) {
    std::vector<std::string> names;
    std::optional<terrain::Model> model;
    for (const openvdb::GridBase::Ptr& grid : read_grids(file)) {
        const bool is_wanted = !arguments.has("grid") || arguments["grid"].text() == grid->getName();
        grid->apply<NumberGrids>([&](const auto& numbers) {
            names.push_back(grid->getName());
            if (is_wanted) model = model_of(numbers, arguments);
        });
        if (model) return *model;
    }
    if (names.empty())
        throw InputError("this file has no grid of float, double or int32; export a fog volume or a level set");
    const std::string& wanted = arguments["grid"].text();
    throw InputError(
        fmt::format("this file has no grid of numbers named \"{}\"; {}", excerpt(wanted), suggestion(wanted, names)));
}

}  // namespace retick
