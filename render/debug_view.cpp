#include "render/debug_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "sim/engine/data/checker.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/schedule/viewer_parts.hpp"
#include "sim/engine/schedule/wakefulness.hpp"
#include "sim/engine/state/state.hpp"

namespace retick::render {
namespace {

/// The magnitudes of a grid, in bricks of its cells. A 2D grid is one cell high, and shows the largest of its layers.
struct Magnitudes {
    Int3 extent;
    Int3 cell_size;
    std::map<Int3, std::array<std::uint64_t, brick_cells>> bricks;

    void note(Int3 cell, std::uint64_t magnitude) {
        if (magnitude == 0) return;
        std::uint64_t& held = bricks[brick_holding(cell)][place_in_brick(cell)];
        held = std::max(held, magnitude);
    }
};

/// Few colours keep the bricks' palettes small.
constexpr int scale_steps = 32;

/// `step` is from 0 to `scale_steps`.
std::uint32_t false_colour(int step) {
    constexpr std::array<std::uint32_t, 5> stops = {0x3a56d4, 0x28bbec, 0x5ee05a, 0xfad431, 0xf0301a};
    constexpr int span = scale_steps / static_cast<int>(stops.size() - 1);
    const int first = std::min(step, scale_steps - 1) / span;
    const auto share = static_cast<std::uint32_t>(step - first * span);
    std::uint32_t colour = 0;
    for (const int shift : {0, 8, 16}) {
        colour |= ((stops[first] >> shift & 0xff) * (span - share) + (stops[first + 1] >> shift & 0xff) * share) / span
                  << shift;
    }
    return colour;
}

const Field& grid_named(const View& view, const std::string& name) {
    std::vector<std::string> known;
    for (const DebugView& each : debug_views(view)) known.push_back(each.name);
    for (const FieldInfo& info : view.state().infos()) {
        if (info.layout.is_grid()) known.push_back(info.name);
    }
    const Field* field = view.state().find(name);
    if (field == nullptr || !field->layout().is_grid()) {
        throw InputError(fmt::format("there is no view {}, as no system that is on has such a view or grid; {}",
                                     toml_string(excerpt(name)), suggestion(name, known)));
    }
    return *field;
}

const Column& column_named(const Field& field, const std::string& name) {
    const std::vector<Column>& columns = field.info().columns;
    if (name.empty()) return columns.front();
    std::vector<std::string> known;
    for (const Column& column : columns) known.push_back(column.name);
    return *std::ranges::find(columns, choose(Value(name), known, "column"), &Column::name);
}

/// `name` is FIELD or FIELD:COLUMN.
void read_grid(const View& view, const std::string& name, Magnitudes& magnitudes) {
    const std::size_t colon = std::min(name.find(':'), name.size());
    const Field& field = grid_named(view, name.substr(0, colon));
    const Column& column = column_named(field, name.substr(std::min(colon + 1, name.size())));
    const Layout& layout = field.layout();
    const bool flat = layout.kind() == FieldKind::grid2;
    const Int3 extent{layout.extent().x, layout.extent().y, flat ? 1 : layout.extent().z};
    const Int3 cell_size{layout.cell_size(), layout.cell_size(), flat ? Volume::longest_side : layout.cell_size()};
    if (magnitudes.extent != Int3{} && (magnitudes.extent != extent || magnitudes.cell_size != cell_size))
        throw InputError(fmt::format("{} has other cells than the grids before it in its debug view", name));
    magnitudes.extent = extent;
    magnitudes.cell_size = cell_size;
    for (const ChunkId chunk : field.stored_chunks()) {
        layout.cells(chunk).for_each([&](Int3 cell) {
            const int record = flat ? Layout::index_in_tile(cell.x, cell.y) : Layout::index_in_leaf(cell);
            const std::int64_t value = column.load(field.data(chunk) + record * field.record_bytes());
            const auto bits = static_cast<std::uint64_t>(value);
            magnitudes.note({cell.x, cell.y, flat ? 0 : cell.z}, column.is_signed && value < 0 ? -bits : bits);
        });
    }
}

/// Chunks alternate between two colours, so that each can be told from its neighbours.
Magnitudes awake_chunks(const View& view) {
    Magnitudes magnitudes{brick_holding(view.world().size) + Int3{1, 1, 1}, {brick_side, brick_side, brick_side}};
    for (const Box& box : view.shared<Wakefulness>().boxes()) {
        const int side = std::max(box.size().x, box.size().y);
        const int parity = (box.low.x / side + box.low.y / side + box.low.z / side) % 2;
        Box{brick_holding(box.low), brick_holding(box.high)}.for_each(
            [&](Int3 cell) { magnitudes.note(cell, 7 + parity); });
    }
    return magnitudes;
}

/// Nothing for a view that a presenter draws.
std::optional<Magnitudes> magnitudes_for(const View& view, const std::string& name) {
    if (name == "awake") return awake_chunks(view);
    const std::vector<DebugView> declared = debug_views(view);
    const auto found = std::ranges::find(declared, name, &DebugView::name);
    const std::vector<std::string> fields = found != declared.end() ? found->fields : std::vector{name};
    if (fields.empty()) return std::nullopt;
    Magnitudes magnitudes;
    for (const std::string& field : fields) read_grid(view, field, magnitudes);
    return magnitudes;
}

/// Night, weather and fire would hide the colours.
void clear_the_air(Scene& scene) {
    scene.sky = {};
    scene.rain = {};
    scene.flames.reset();
    scene.mists.clear();
    scene.lamps.clear();
    scene.sprays.clear();
}

/// A coarse 3D grid is mostly in the air, where a coat of paint would not show it; so it is a mist instead.
void show(const Magnitudes& magnitudes, bool as_mist, Scene& scene) {
    std::uint64_t largest = 1;
    for (const auto& [at, values] : magnitudes.bricks) largest = std::max(largest, std::ranges::max(values));
    scene.overlay = {scene.make_volume(magnitudes.extent), magnitudes.cell_size};
    Mist mist{.cell_size = magnitudes.cell_size.x};
    for (const auto& [at, values] : magnitudes.bricks) {
        Brick brick;
        for (int place = 0; place < brick_cells; ++place) {
            if (values[place] == 0) continue;
            const auto step = static_cast<int>(UInt128{values[place]} * scale_steps / largest);
            brick.set(place, Paint::of(false_colour(step)));
            if (as_mist) {
                mist.puffs.push_back({at * brick_side + Layout::offset_in_leaf(place),
                                      Fixed::ratio(step + 1, 2 * scale_steps), Rgb::of(false_colour(step))});
            }
        }
        scene.overlay.colours->set_brick(at, brick);
    }
    if (as_mist) {
        scene.overlay = {};
        scene.mists = {mist};
    }
}

}  // namespace

std::vector<DebugView> debug_views(const View& view) {
    const std::vector<Parameter> keys{
        Parameter::text("name", "what --view calls it"), Parameter::text("about", "what it shows").otherwise(""),
        Parameter::any("fields", "a list of grids, as FIELD or FIELD:COLUMN").otherwise(Value::list())};
    std::vector<DebugView> views;
    const auto* declared = view.find_shared<viewer::Declarations>();
    for (const Value& written : declared != nullptr ? declared->debug_views : std::vector<Value>()) {
        const Value entry = Checker().check(written, keys, "[[viewer.debug_view]]");
        std::erase_if(views, [&](const DebugView& other) { return other.name == entry["name"].text(); });
        views.push_back({entry["name"].text(), entry["about"].text(), {}});
        for (const Value& field : entry["fields"].items()) views.back().fields.push_back(field.text());
    }
    views.push_back({"awake", "The chunks that the last tick stepped", {}});
    return views;
}

void DebugViewPresenter::present(const View& view, Scene& scene) {
    scene.overlay = {};
    const std::string& name = scene.look.view;
    if (name.empty() || scene.look.shows_stress()) return;
    const std::optional<Magnitudes> magnitudes = magnitudes_for(view, name);
    if (!magnitudes) return;
    clear_the_air(scene);
    const Int3 cell_size = magnitudes->cell_size;
    show(*magnitudes, name != "awake" && cell_size.z == cell_size.x && cell_size.x > 1, scene);
}

}  // namespace retick::render
