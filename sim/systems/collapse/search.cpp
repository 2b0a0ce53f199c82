#include "sim/systems/collapse/search.hpp"

#include <utility>

#include "sim/space/flood_fill.hpp"
#include "sim/space/voxels.hpp"
#include "sim/systems/collapse/foliage.hpp"

namespace retick::collapse {
namespace {

constexpr Int3 up{0, 0, 1};

enum class Mark : std::uint8_t { unseen, in_fill, held, loose };

/// Calls `visit(cell within, cell outside)` for each face of a box's surface.
template <class Visit>
void for_each_face(const Box& box, Visit&& visit) {
    for (const Int3 side : space::face_steps) {
        const Int3 inward = Int3{side.x * (box.size().x - 1), side.y * (box.size().y - 1), side.z * (box.size().z - 1)};
        box.clipped({box.low + inward, box.high + inward}).for_each([&](Int3 cell) { visit(cell, cell + side); });
    }
}

class Search {
public:
    Search(const View& view, const Rules& rules) : voxels_(view), rules_(&rules) {}

    Findings run(std::span<const Cut> around) && {
        // All that bears comes first, because whether foliage is held depends on what of that falls.
        for (const Cut& cut : around) {
            for_each_bared(cut, Role::bearing, [&](Int3 seed) { keep(fill(seed), cut.stroke); });
        }
        take_foliage();
        for (terrain::Loosen& chunk : found_.chunks) take_stalks(chunk);
        for (const Cut& cut : around) {
            for_each_bared(cut, Role::leafy, [&](Int3 seed) {
                const std::vector<Int3> cells = fill(seed);
                if (cells.size() > rules_->leafy_limit) keep(cells, cut.stroke);
            });
            uproot(cut);
        }
        return std::move(found_);
    }

private:
    Role role_at(Int3 cell) const { return rules_->roles[voxels_.materials.at(cell)]; }
    static bool can_hold(Role holder, Role held) { return holder == Role::bearing || holder == held; }

    /// Visits the voxels of a role that the cut could hold, that it no longer does, and that no fill has reached.
    template <class Visit>
    void for_each_bared(const Cut& cut, Role role, Visit&& visit) {
        if (!can_hold(rules_->roles[static_cast<MaterialId>(cut.material)], role)) return;
        for_each_face({cut.low, cut.high}, [&](Int3 within, Int3 outside) {
            if (role_at(outside) == role && !can_hold(role_at(within), role) && marks_[outside] == Mark::unseen)
                visit(outside);
        });
    }

    /// The voxels of the seed's role that are joined to it, or none if they are held.
    std::vector<Int3> fill(Int3 seed) {
        const Role role = role_at(seed);
        std::vector<Int3> cells{seed};
        marks_[seed] = Mark::in_fill;
        bool is_held = false;
        // Depth first, it heads for the floor, and most fills end after a few dozen voxels.
        space::flood_fill<space::FillOrder::depth_first>(cells, [&](Int3 cell) {
            for (const Int3 side : space::face_steps) {
                const Int3 next = cell + side;
                const Role next_role = role_at(next);
                if (!can_hold(next_role, role)) continue;
                Mark& mark = marks_[next];
                is_held = is_held || mark == Mark::held || (next_role != role && mark != Mark::loose);
                if (next_role != role || mark != Mark::unseen) continue;
                mark = Mark::in_fill;
                cells.push_back(next);
            }
            is_held = is_held || cell.z == 0 || cells.size() >= rules_->search_limit;
            return !is_held;
        });
        found_.voxels_visited += std::ssize(cells);
        for (const Int3 cell : cells) marks_[cell] = is_held ? Mark::held : Mark::loose;
        if (is_held) cells.clear();
        return cells;
    }

    /// The plant that grows from a voxel up, as far as nothing has taken it yet.
    std::vector<Int3> take_stalk(Int3 root) {
        std::vector<Int3> cells;
        for (Int3 cell = root; role_at(cell) == Role::rooted && marks_[cell] == Mark::unseen; cell = cell + up) {
            marks_[cell] = Mark::loose;
            cells.push_back(cell);
        }
        return cells;
    }

    static void add(terrain::Loosen& chunk, const std::vector<Int3>& cells) {
        chunk.voxels.insert(chunk.voxels.end(), cells.begin(), cells.end());
    }

    void keep(const std::vector<Int3>& cells, terrain::StrokeId stroke) {
        if (!cells.empty()) found_.chunks.push_back({cells, terrain::Cause::collapse, stroke});
    }

    /// Adds to each chunk the foliage that hangs on it rather than on what stands.
    void take_foliage() {
        const auto hold_of = [&](Int3 cell) {
            const Role role = role_at(cell);
            if (role == Role::leafy) return Hold::foliage;
            return role == Role::bearing && marks_[cell] != Mark::loose ? Hold::standing : Hold::nothing;
        };
        for (const Leaf& leaf : falling_foliage(found_.chunks, hold_of, rules_->leafy_limit)) {
            marks_[leaf.at] = Mark::loose;
            found_.chunks[leaf.chunk].voxels.push_back(leaf.at);
            ++found_.voxels_visited;
        }
    }

    void take_stalks(terrain::Loosen& chunk) {
        const std::size_t count = chunk.voxels.size();
        for (std::size_t index = 0; index < count; ++index) {
            if (role_at(chunk.voxels[index]) == Role::bearing) add(chunk, take_stalk(chunk.voxels[index] + up));
        }
    }

    void uproot(const Cut& cut) {
        Box{{cut.low.x, cut.low.y, cut.high.z}, cut.high}.for_each([&](Int3 cell) {
            if (role_at(cell) != Role::none) return;
            for (const Int3 blade : take_stalk(cell + up)) {
                std::vector<terrain::Edit>& edits = found_.uprooted;
                if (edits.empty() || edits.back().stroke != cut.stroke) {
                    edits.push_back({.cause = terrain::Cause::collapse, .stroke = cut.stroke});
                }
                terrain::append_voxel(edits.back().patches, blade, {});
            }
        });
    }

    terrain::Voxels voxels_;
    const Rules* rules_;
    space::VoxelMarks<Mark> marks_;
    Findings found_;
};

}  // namespace

Findings find_floating(const View& view, const Rules& rules, std::span<const Cut> around) {
    return Search(view, rules).run(around);
}

}  // namespace retick::collapse
