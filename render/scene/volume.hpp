#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "render/scene/brick.hpp"
#include "render/scene/heap.hpp"
#include "sim/engine/math/box.hpp"

namespace retick::render {

/// The memory of all of a scene's volumes. It is two heaps, because traversal reads only the first, and because
/// devices limit the size of one buffer.
struct BrickStore {
    /// Each heap may grow to so many words of 32 bits.
    explicit BrickStore(std::size_t most_words) : shapes(most_words), contents(most_words) {}

    /// Directories and labels, which rays traverse.
    Heap shapes;
    /// Records, which shading reads.
    Heap contents;
    std::int64_t changed_bricks = 0;  ///< Since the last upload.
    std::int64_t uploads = 0;         ///< Lets a tracer tell whether another has taken changes that it has not seen.
};

/// A grid of voxels as a brick map: the terrain, the water, or a model for instances. It starts empty.
///
/// A directory has two words for each brick. The shape is a label (see `label_blocks`) if the brick has one kind of
/// cell, and else the address of a label for each cell. The content locates the cells' records.
class Volume {
public:
    /// Any ray crosses a volume of this side within the range of the tracer's clock.
    static constexpr int longest_side = 8192;

    /// See `Scene::make_volume`. Each side is from 1 to `longest_side` voxels.
    Volume(std::shared_ptr<BrickStore> store, Int3 size);
    Volume(const Volume&) = delete;
    Volume& operator=(const Volume&) = delete;
    ~Volume();

    /// In voxels.
    Int3 size() const { return size_; }
    /// All of its bricks.
    Box bricks() const { return Box::of_size(bricks_); }
    /// Whether one of `bricks` holds nothing.
    bool is_empty(Int3 brick) const { return slots_[index_of(brick)].kind == CellKind::empty; }
    /// The box around the bricks that held anything when it was last settled, in voxels.
    const Box& occupied() const { return occupied_; }
    /// A bit for each form other than a cube that a voxel has ever had.
    std::uint64_t forms() const { return forms_; }
    /// Where its directory begins, in the store's `shapes`.
    Heap::Address directory() const { return directory_; }
    /// The memory that it lies in.
    const BrickStore& store() const { return *store_; }

    /// Of any cell: those outside are empty.
    CellKind kind_at(Int3 cell) const;
    /// The record of a cell that is not empty, in a volume whose records have so many words.
    std::span<const std::uint32_t> record_at(Int3 cell, std::size_t words) const;
    /// Of any cell of a volume of paints; nothing for an empty one.
    std::optional<Paint> paint_at(Int3 cell) const;

    /// Visits each cell that is not empty, brick by brick.
    void for_each_cell(const std::function<void(Int3)>& visit) const;

    /// Replaces the brick whose low corner is 8 * `at`. Cells beyond the volume's size are dropped.
    void set_brick(Int3 at, const Brick& brick);

    /// Replaces every voxel by what `paint_for` gives for it; nothing is empty space. It suits models.
    void paint(const std::function<std::optional<Paint>(Int3)>& paint_for);

    /// Empties every voxel.
    void clear();

    /// Brings the labels of whole bricks up to date. The tracer calls it before each upload.
    void settle();

private:
    struct Slot {
        std::uint16_t content_words = 0;
        CellKind kind = CellKind::empty;  ///< `partial` for a brick of several kinds.
    };

    std::size_t index_of(Int3 brick) const;
    Heap::Address entry_of(Int3 brick) const;
    std::uint32_t label_at(Int3 cell) const;
    Brick::Kinds clipped_kinds(Int3 at, const Brick& brick) const;
    bool set_shape(Int3 at, const Brick& brick);
    bool set_content(Int3 at, const std::vector<std::uint32_t>& words, std::uint32_t width_code);
    void release_labels(Int3 at);
    void label_group(Int3 group);

    std::shared_ptr<BrickStore> store_;
    Int3 size_;
    Int3 bricks_;
    Heap::Address directory_;
    std::vector<Slot> slots_;
    std::set<Int3> stale_groups_;
    Box occupied_;
    std::uint64_t forms_ = 0;
};

}  // namespace retick::render
