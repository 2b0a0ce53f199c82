#include "harness/run/differences.hpp"

#include <fmt/core.h>

#include <map>

#include "harness/game/floats.hpp"
#include "harness/io/quoting.hpp"
#include "harness/run/fault.hpp"

namespace retick {
namespace {

/// The lowest and the highest place in a region.
std::pair<Place, Place> corners_of(const Region& region) {
    const std::int64_t x = region.x;
    const std::int64_t y = region.y;
    switch (region.kind) {
        case Region::Kind::footprint:
            return {{x * tile_side, y * tile_side}, {(x + 1) * tile_side - 1, (y + 1) * tile_side - 1}};
        case Region::Kind::block: return {{x * block_rows}, {(x + 1) * block_rows - 1}};
        case Region::Kind::blob: return {{x}, {x}};
        case Region::Kind::elements: return {{x}, {x + (std::int64_t{1} << y) - 1}};
        case Region::Kind::globals: break;
    }
    return {};
}

std::string_view kind_of(const Region& region) {
    constexpr std::array<std::string_view, 5> names{"globals", "columns", "rows", "blob", "elements"};
    return names.at(static_cast<std::size_t>(region.kind) - 1);
}

FloatBits float_in(const Column& column, std::int64_t stored) {
    return {static_cast<std::uint64_t>(stored), column.bytes};
}

/// JSON has no number for a NaN or an infinity, so those are text.
Json shown(const Column& column, std::optional<std::int64_t> stored) {
    if (!stored) return {};
    if (!column.is_float) return number_in(column, *stored);
    const FloatBits number = float_in(column, *stored);
    return number.is_finite() ? Json(number.to_double()) : Json(number.to_string());
}

bool is_of_two_floats(const CellDifference& cell) {
    return cell.column.is_float && cell.ours && cell.theirs;
}

Json ulps_of(const CellDifference& cell) {
    const auto ulps = ulps_between(float_in(cell.column, *cell.ours), float_in(cell.column, *cell.theirs));
    return ulps ? Json(Decimal::ratio(*ulps, 1)) : Json();
}

std::string gap_of(const CellDifference& cell) {
    if (!is_of_two_floats(cell)) return {};
    return "; " + gap_between(float_in(cell.column, *cell.ours), float_in(cell.column, *cell.theirs));
}

}  // namespace

std::vector<std::string> differing_fields(std::span<const FieldInfo> our_fields, const TickDigest& ours,
                                          std::span<const FieldInfo> their_fields, const TickDigest& theirs) {
    std::map<std::string, int> differences;
    for (std::size_t field = 0; field < our_fields.size(); ++field) {
        differences[our_fields[field].name] += ours.tags[field];
    }
    for (std::size_t field = 0; field < their_fields.size(); ++field) {
        differences[their_fields[field].name] -= theirs.tags[field];
    }
    std::vector<std::string> names;
    for (const auto& [name, difference] : differences) {
        if (difference != 0) names.push_back(name);
    }
    return names;
}

std::string describe_region(const Region& region) {
    const auto [low, high] = corners_of(region);
    if (low.empty()) return "the globals";
    if (low == high) return fmt::format("{} {}", kind_of(region), to_string(low));
    return fmt::format("the {} from {} to {}", kind_of(region), to_string(low), to_string(high));
}

Json region_json(const Region& region) {
    const auto [low, high] = corners_of(region);
    return Json::object({{"kind", kind_of(region)}, {"from", low}, {"to", high}});
}

Int128 widened(const Column& column, std::int64_t stored) {
    return column.is_signed ? Int128{stored} : Int128{static_cast<std::uint64_t>(stored)};
}

Decimal number_in(const Column& column, std::int64_t stored) {
    if (column.is_float) return float_in(column, stored).to_decimal().value_or(0);
    return Decimal::ratio(widened(column, stored), Int128{1} << column.fraction_bits);
}

Value value_in(const Column& column, std::int64_t stored) {
    return column.is_float ? float_in(column, stored).to_value() : number_in(column, stored);
}

std::vector<std::string> describe_cells(std::span<const FieldDifference> differences, std::string_view our_name,
                                        std::string_view their_name) {
    std::vector<std::string> lines;
    for (const FieldDifference& difference : differences) {
        for (const CellDifference& cell : difference.cells) {
            const auto text = [&](std::optional<std::int64_t> stored) {
                if (stored && cell.column.is_float) return float_in(cell.column, *stored).to_string();
                return stored ? number_in(cell.column, *stored).to_string() : "nothing";
            };
            lines.push_back(fmt::format("{}{}{}: {} {}, {} {}{}", difference.field,
                                        cell.column.name == "value" ? "" : " " + cell.column.name,
                                        cell.at.empty() ? "" : " at " + to_string(cell.at), text(cell.ours), our_name,
                                        text(cell.theirs), their_name, gap_of(cell)));
        }
        if (difference.chunks > 1 || difference.cells.empty()) {
            lines.push_back(fmt::format("{} differs in {}", difference.field,
                                        counted(static_cast<std::int64_t>(difference.chunks), "chunk")));
        }
    }
    return lines;
}

Json cells_json(std::span<const FieldDifference> differences) {
    Json cells = Json::list();
    for (const FieldDifference& difference : differences) {
        for (const CellDifference& cell : difference.cells) {
            Json entry = Json::object({{"field", difference.field},
                                       {"at", cell.at},
                                       {"column", cell.column.name},
                                       {"ours", shown(cell.column, cell.ours)},
                                       {"theirs", shown(cell.column, cell.theirs)}});
            if (is_of_two_floats(cell)) entry.set("ulps", ulps_of(cell));
            cells.append(std::move(entry));
        }
    }
    return cells;
}

}  // namespace retick
