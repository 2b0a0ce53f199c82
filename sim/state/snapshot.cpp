#include "sim/state/snapshot.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace retick {
namespace {

// A field's copy is a tree of three levels whose nodes never change. An update makes new nodes only on the paths to
// the changed chunks, and a restore follows only the paths on which two trees do not share a node.
constexpr ChunkId twig_chunks = 16;
constexpr ChunkId branch_twigs = 128;
constexpr ChunkId branch_chunks = twig_chunks * branch_twigs;

struct ChunkCopy {
    std::shared_ptr<const std::byte[]> data;
    std::size_t size = 0;
};
using Twig = std::array<ChunkCopy, twig_chunks>;
using Branch = std::array<std::shared_ptr<const Twig>, branch_twigs>;

template <class Node>
const Node& or_empty(const std::shared_ptr<const Node>& node) {
    static const Node empty{};
    return node ? *node : empty;
}

ChunkCopy copy_of(std::span<const std::byte> bytes) {
    const auto data = std::make_shared_for_overwrite<std::byte[]>(bytes.size());
    std::memcpy(data.get(), bytes.data(), bytes.size());
    return {data, bytes.size()};
}

void restore_branch(Field& field, ChunkId first, const Branch& now, const Branch& wanted) {
    for (ChunkId twig = 0; twig < branch_twigs; ++twig) {
        if (now[twig] == wanted[twig]) continue;
        for (ChunkId place = 0; place < twig_chunks; ++place) {
            const ChunkCopy& copy = or_empty(wanted[twig])[place];
            if (copy.data == or_empty(now[twig])[place].data) continue;
            field.store(first + twig * twig_chunks + place, {copy.data.get(), copy.size});
        }
    }
}

}  // namespace

struct Snapshot::FieldCopy {
    std::vector<std::shared_ptr<const Branch>> branches;

    std::shared_ptr<const Branch> branch(std::size_t index) const {
        return index < branches.size() ? branches[index] : nullptr;
    }
};

Snapshots::Snapshots(State& state) : state_(&state), cursors_(state.size()) {
    latest_.fields_.resize(state.size());
}

Snapshot Snapshots::take(std::int64_t tick) {
    for (std::size_t field = 0; field < cursors_.size(); ++field) {
        const std::vector<ChunkId> changed = (*state_)[field].changed_since(cursors_[field]);
        if (!changed.empty()) update(field, changed);
    }
    latest_.tick_ = tick;
    return latest_;
}

void Snapshots::update(std::size_t field, const std::vector<ChunkId>& changed) {
    const Field& source = (*state_)[field];
    const auto tree = std::make_shared<Snapshot::FieldCopy>(or_empty(latest_.fields_[field]));
    tree->branches.resize(std::max<std::size_t>(tree->branches.size(), changed.back() / branch_chunks + 1));

    std::shared_ptr<Branch> branch;
    std::shared_ptr<Twig> twig;
    const std::byte* uniform_data = nullptr;
    ChunkCopy uniform_copy;
    for (const ChunkId chunk : changed) {
        auto& branch_link = tree->branches[chunk / branch_chunks];
        if (!branch || branch_link != branch) branch_link = branch = std::make_shared<Branch>(or_empty(branch_link));
        auto& twig_link = (*branch)[chunk / twig_chunks % branch_twigs];
        if (!twig || twig_link != twig) twig_link = twig = std::make_shared<Twig>(or_empty(twig_link));

        ChunkCopy& copy = (*twig)[chunk % twig_chunks];
        if (!source.is_stored(chunk)) {
            copy = {};
        } else if (source.data(chunk) == uniform_data) {
            copy = uniform_copy;
        } else {
            copy = copy_of(source.bytes(chunk));
            bytes_copied_ += copy.size;
            if (source.is_uniform(chunk)) {
                uniform_data = source.data(chunk);
                uniform_copy = copy;
            }
        }
    }
    latest_.fields_[field] = tree;
}

void Snapshots::restore(const Snapshot& snapshot) {
    RETICK_ASSERT(snapshot.fields_.size() == cursors_.size(), "the snapshot is of a state with other fields");
    take(0);
    std::vector<ChunkId> restored;
    for (std::size_t field = 0; field < cursors_.size(); ++field) {
        const Snapshot::FieldCopy& now = or_empty(latest_.fields_[field]);
        const Snapshot::FieldCopy& wanted = or_empty(snapshot.fields_[field]);
        for (ChunkId index = 0; index < std::max(now.branches.size(), wanted.branches.size()); ++index) {
            if (now.branch(index) == wanted.branch(index)) continue;
            restore_branch((*state_)[field], index * branch_chunks, or_empty(now.branch(index)),
                           or_empty(wanted.branch(index)));
        }
        // The snapshot already holds copies of what was just written.
        (*state_)[field].collect_changes(cursors_[field], restored);
    }
    latest_ = snapshot;
}

}  // namespace retick
