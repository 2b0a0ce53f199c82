#include "harness/game/library/named_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace retick::game {
namespace {

/// A chunk this large hashes at XXH3's full speed, and is packed within the first cache.
constexpr std::size_t array_chunk_bytes = std::size_t{32} << 10;
constexpr std::size_t parts_max = 4096;

FieldInfo field_of(const Part& part) {
    const Packing& packing = part.packing;
    if (packing.columns().empty())
        throw InputError(fmt::format("{} has no columns; name its members with RETICK_COLUMN", part.name));
    check_column_names(part.name, packing.columns());
    const auto records = std::max<std::size_t>(block_rows, std::bit_floor(array_chunk_bytes / packing.record_bytes()));
    return {.name = part.name,
            .owner = part.name.substr(0, part.name.find('.')),
            .layout = Layout(part.kind, {}, 1, static_cast<std::uint32_t>(records)),
            .columns = packing.columns()};
}

/// All the records of a field, one after the other.
Bytes records_of(const Field& field) {
    if (field.layout().kind() == FieldKind::global) return {field.bytes(0).begin(), field.bytes(0).end()};
    const std::size_t full = field.layout().slots() * field.record_bytes();
    Bytes records;
    for (const ChunkId chunk : field.stored_chunks()) {
        if (records.size() != chunk * full) throw InputError(fmt::format("the stored {} has a gap", field.info().name));
        records.insert(records.end(), field.bytes(chunk).begin(), field.bytes(chunk).end());
    }
    return records;
}

void restore_part(const Part& part, const Bytes& records) {
    if (part.load && !part.load(records)) throw InputError(fmt::format("the game cannot load its {}", part.name));
    if (!part.resize) return;
    const std::size_t count = records.size() / part.packing.record_bytes();
    part.resize(count);
    const Elements elements = part.locate();
    if (elements.count != count || (count > 0 && elements.first == nullptr)) {
        throw InputError(fmt::format("{} has {} elements after it was asked to have {}, so that state is not restored",
                                     part.name, elements.count, count));
    }
    part.packing.unpack(records.data(), count, elements.first);
}

}  // namespace

Part& NamedState::add(Part part) {
    if (std::ranges::count(parts_, part.name, &Part::name) > 0)
        throw InputError(fmt::format("two parts of the state are named {}; rename one", part.name));
    if (parts_.size() == parts_max) throw InputError(fmt::format("the state has over {} parts", parts_max));
    return parts_.emplace_back(std::move(part));
}

void NamedState::seal() {
    if (parts_.empty())
        throw InputError("the game names no state, so nothing could differ; see retick_struct and retick_array");
    for (Part& part : parts_) part_of_field_.push_back(&part);
    std::ranges::sort(part_of_field_, {}, &Part::name);
    for (const Part* part : part_of_field_) fields_.push_back(field_of(*part));
    elements_.resize(fields_.size());
    copied_chunks_.resize(fields_.size());
    loose_hash_.emplace(fields_);
    copy_hash_.emplace(copy_.emplace(fields_));
}

std::string NamedState::cannot_restore(bool is_declared) const {
    const bool loads = std::ranges::any_of(parts_, [](const Part& part) { return static_cast<bool>(part.load); });
    for (const Part& part : parts_) {
        if (part.is_save && !part.load) return fmt::format("the game has no load for {}", part.name);
    }
    if (loads) return {};
    if (!is_declared) return "the game has no way to restore; see retick_restorable";
    const auto rigid = std::ranges::find_if(parts_, [](const Part& part) { return !part.resize; });
    return rigid == parts_.end() ? "" : fmt::format("the game has no resize for {}", rigid->name);
}

void NamedState::locate_all() {
    if (is_located_) return;
    for (std::size_t field = 0; field < fields_.size(); ++field) {
        const Elements found = elements_[field] = part_of_field_[field]->locate();
        if (found.count >= Layout::id_limit || (found.count > 0 && found.first == nullptr)) {
            throw InputError(fmt::format("{} has {} elements{}; the limit is {}", fields_[field].name, found.count,
                                         found.first == nullptr ? " at a null address" : "", Layout::id_limit - 1));
        }
    }
    is_located_ = true;
}

template <class Visit>
ChunkId NamedState::for_each_chunk(std::size_t field, Visit visit) {
    const Packing& packing = part_of_field_[field]->packing;
    const Elements elements = elements_[field];
    const std::size_t in_a_chunk = fields_[field].layout.slots();
    ChunkId chunk = 0;
    for (std::size_t done = 0; done < elements.count; done += in_a_chunk) {
        const std::size_t count = std::min(in_a_chunk, elements.count - done);
        const std::size_t bytes = count * packing.record_bytes();
        const std::byte* records = elements.first + done * packing.struct_bytes();
        if (!packing.is_dense()) {
            packed_.resize(std::max(packed_.size(), bytes + Packing::slack_bytes));
            packing.pack(records, count, packed_.data());
            records = packed_.data();
        }
        visit(chunk++, ByteSpan(records, bytes));
    }
    return chunk;
}

TickDigest NamedState::digest() {
    locate_all();
    LooseHash& hash = loose_hash_.value();
    hash.clear();
    std::vector<std::uint16_t> tags(fields_.size());
    for (std::size_t field = 0; field < fields_.size(); ++field) {
        for_each_chunk(field, [&](ChunkId chunk, ByteSpan bytes) { hash.add(field, chunk, bytes); });
        tags[field] = tag_of(hash.field_sum(field));
    }
    return {hash.sums(), std::move(tags)};
}

const StateHash& NamedState::copy() {
    locate_all();
    for (std::size_t field = 0; field < fields_.size(); ++field) {
        Field& stored = copy_.value()[field];
        const ChunkId chunks = for_each_chunk(field, [&](ChunkId chunk, ByteSpan bytes) {
            const ByteSpan old = stored.bytes(chunk);
            if (old.size() != bytes.size() || std::memcmp(old.data(), bytes.data(), bytes.size()) != 0)
                stored.store(chunk, bytes);
        });
        for (ChunkId gone = chunks; gone < copied_chunks_[field]; ++gone) stored.store(gone, {});
        copied_chunks_[field] = chunks;
    }
    copy_hash_.value().update();
    return *copy_hash_;
}

void NamedState::restore(const State& state) {
    forget();
    for (const Part& part : parts_) restore_part(part, records_of(*state.find(part.name)));
}

bool NamedState::plant_fault(std::size_t field, std::size_t element) {
    locate_all();
    const Part& part = *part_of_field_.at(field);
    if (part.is_save || element >= elements_[field].count) return false;
    const auto byte_of = [&](const Elements& elements) {
        return elements.first + element * part.packing.struct_bytes() + part.packing.first_offset();
    };
    const std::byte planted = *byte_of(elements_[field]) ^= std::byte{1};
    forget();
    locate_all();
    return element < elements_[field].count && *byte_of(elements_[field]) == planted;
}

}  // namespace retick::game
