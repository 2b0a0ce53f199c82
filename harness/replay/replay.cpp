#include "harness/replay/replay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/guard.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/replay/state_codec.hpp"

namespace retick {

struct Replay::Opened {
    Path path;
    Origin origin;
    Allowance allowance;
    /// Only ever copied, as reading moves its window.
    BlockReader blocks;
    ReplayHeader header;
    std::uint64_t header_end = 0;
    std::vector<std::uint64_t> assets;
    std::optional<Keyframe> last_keyframe;
    std::int64_t last_tick = 0;
    std::vector<Input> unfinished_inputs;
    /// Where the blocks stop making sense, or where the end block begins.
    std::uint64_t end = 0;
    bool complete = false;
    /// Whether what lies at `end` is neither the end of the file nor a block that was cut short.
    bool damaged = false;
    /// Whether the file is taken to stop at `end`, where its first damage is.
    bool salvaged = false;

    [[noreturn]] void refuse(std::uint64_t offset, std::string_view cause, std::int64_t sound_until = -1) const {
        const std::string mend =
            sound_until < header.first_tick
                ? "get another copy"
                : fmt::format(
                      "get another copy, or save what comes before with `{} trim {} --ticks {}:{} --out NEW.rtk`",
                      program_word(), path_word(path.string()), header.first_tick, sound_until);
        throw InputError(fmt::format("this replay is damaged in the block at byte {}: {}; {}", offset, cause, mend),
                         origin);
    }

    /// Runs `read(Decoder&)` on a block's payload, and reports its errors as damage.
    template <class Decode>
    auto decode(const Block& block, Decode read) const {
        try {
            const Bytes unpacked = block.compressed ? block.payload(allowance) : Bytes();
            Decoder in(block.compressed ? unpacked : block.stored, allowance, origin);
            return read(in);
        } catch (const InputError& error) {
            refuse(block.offset, error.what());
        }
    }

    Block block_at(BlockReader& reader, std::uint64_t offset, BlockKind kind) const {
        const std::optional<Block> block = reader.read(offset);
        if (!block || block->kind != kind) refuse(offset, block ? "it is of the wrong kind" : "its checksum is wrong");
        return *block;
    }

    Keyframe keyframe_in(const Block& block) const {
        return decode(block, [&](Decoder& in) { return decode_keyframe(in, header.fields.size(), block.offset); });
    }

    /// All the notes that are kept share one allowance.
    Note note_in(const Block& block, Allowance& shared) const {
        return decode(block, [&](Decoder& in) {
            Note note = decode_note(in);
            shared.spend(note.text.size() + note.author.size() + note.picture.size());
            return note;
        });
    }

    /// Halves its way back from the last keyframe. Returns the last one at or before the tick; `after` gets the next.
    Keyframe search(std::int64_t tick, std::optional<Keyframe>& after) const {
        BlockReader reader = blocks;
        Keyframe keyframe = last_keyframe.value();
        while (keyframe.tick > tick) {
            if (keyframe.earlier.empty()) refuse(keyframe.offset, "it does not link to the keyframes before it");
            const auto later = std::ranges::find_if(keyframe.earlier, [&](auto link) { return link.tick > tick; });
            const Keyframe::Link link = later != keyframe.earlier.end() ? *later : keyframe.earlier.back();
            after = std::exchange(keyframe, keyframe_in(block_at(reader, link.offset, BlockKind::keyframe)));
            if (keyframe.tick != link.tick) refuse(link.offset, "it is the keyframe of another tick");
        }
        return keyframe;
    }
};

Replay::Replay(const Path& path, Allowance allowance) {
    const auto opened = std::make_shared<Opened>(Opened{path, Origin(path.string()), allowance, BlockReader(path)});
    opened_ = opened;
    BlockReader reader = opened->blocks;
    const auto refuse_start = [&](std::string_view part) {
        throw InputError(fmt::format("this replay is cut off or damaged in its {}; get another copy", part),
                         opened->origin);
    };
    const std::optional<Block> header = reader.read(preamble_bytes);
    if (!header || header->kind != BlockKind::header) refuse_start("header");
    opened->header = opened->decode(*header, decode_header);
    opened->header_end = header->end;

    TickReader tail(opened);
    const std::optional<Block> start = reader.read(reader.last_signposted_keyframe().value_or(reader.file_bytes()));
    if (start && start->kind == BlockKind::keyframe) {
        tail.start_at(opened->keyframe_in(*start));
        opened->assets = tail.keyframe_->assets;
    }
    std::optional<Block> block;
    while ((block = tail.advance()) && block->kind != BlockKind::end) {
        if (block->kind == BlockKind::asset) opened->assets.push_back(block->offset);
    }
    if (opened->assets.size() < opened->header.assets) refuse_start("imported files");
    opened->complete = block && block->end == reader.file_bytes();
    opened->end = opened->complete ? block->offset : tail.offset_;
    opened->damaged = !opened->complete && (block || !reader.ends_within_block(opened->end));
    opened->last_keyframe = std::move(tail.keyframe_);
    opened->last_tick = tail->tick;
    opened->unfinished_inputs = std::move(tail.next_inputs_);
    if (opened->complete && !has_ticks()) opened->refuse(opened->end, "it ends a replay that has no tick");
}

Replay Replay::sound_part() const {
    const auto part = std::make_shared<Opened>(*opened_);
    part->assets.clear();
    TickReader reader(opened_);
    try {
        while (const std::optional<Block> block = reader.advance_checked()) {
            if (block->kind == BlockKind::asset) part->assets.push_back(block->offset);
            if (block->kind == BlockKind::inputs) continue;
            part->end = block->end;
            part->last_tick = reader->tick;
        }
        return *this;
    } catch (const InputError&) {
        if (!reader.keyframe_) throw;
    }
    part->last_keyframe = std::move(reader.keyframe_);
    part->unfinished_inputs.clear();
    part->complete = part->damaged = false;
    part->salvaged = true;
    Replay sound = *this;
    sound.opened_ = part;
    return sound;
}

bool Replay::is_salvaged() const {
    return opened_->salvaged;
}

bool Replay::has_damaged_end() const {
    return opened_->damaged;
}

void Replay::require_sound_end() const {
    if (opened_->damaged) survey();
}

std::vector<Note> Replay::readable_notes() const {
    std::vector<Note> notes;
    BlockReader reader = opened_->blocks;
    Allowance allowance = opened_->allowance;
    // After damage, the one place where a block is known to begin is the last keyframe.
    const std::uint64_t resume = reader.last_signposted_keyframe().value_or(0);
    for (std::uint64_t offset = opened_->header_end;;) {
        const std::optional<Block> block = reader.read(offset);
        if (!block && offset >= resume) break;
        offset = block ? block->end : resume;
        if (block && block->kind == BlockKind::note) notes.push_back(opened_->note_in(*block, allowance));
    }
    std::ranges::stable_sort(notes, {}, &Note::tick);
    return notes;
}

const Path& Replay::path() const {
    return opened_->path;
}

const ReplayHeader& Replay::header() const {
    return opened_->header;
}

std::uint32_t Replay::format_version() const {
    return opened_->blocks.format_version();
}

std::uint64_t Replay::file_bytes() const {
    return opened_->blocks.file_bytes();
}

bool Replay::complete() const {
    return opened_->complete;
}

std::int64_t Replay::last_tick() const {
    return opened_->last_tick;
}

const std::vector<Input>& Replay::unfinished_inputs() const {
    return opened_->unfinished_inputs;
}

void Replay::require_tick(std::int64_t tick) const {
    if (tick >= first_tick() && tick <= last_tick()) return;
    if (opened_->damaged && tick > last_tick()) opened_->refuse(opened_->end, "its checksum is wrong", last_tick());
    throw InputError(has_ticks()
                         ? fmt::format("there is no tick {} in this {}replay; choose one from {} to {}", tick,
                                       complete() ? "" : "incomplete ", first_tick(), last_tick())
                         : fmt::format("this replay stops before its first tick is whole; `{} run` repeats that tick",
                                       program_word()),
                     opened_->origin);
}

Assets Replay::assets() const {
    BlockReader reader = opened_->blocks;
    Allowance allowance = opened_->allowance;
    Assets assets;
    for (const std::uint64_t offset : opened_->assets) {
        opened_->decode(opened_->block_at(reader, offset, BlockKind::asset), [&](Decoder& in) {
            const ByteSpan bytes = in.rest();
            allowance.spend(bytes.size());
            auto content = std::make_shared<const Bytes>(bytes.begin(), bytes.end());
            assets.emplace(asset_name(*content), content);
        });
    }
    return assets;
}

Keyframe Replay::keyframe_for(std::int64_t tick) const {
    require_tick(tick);
    try {
        std::optional<Keyframe> after;
        return opened_->search(tick, after);
    } catch (const InputError&) {
        // The links led through a damaged keyframe. What lies before the damage can still be reached from the front.
        TickReader reader(opened_);
        while (reader->tick < tick && reader.advance_checked()) {
        }
        if (!reader.keyframe_) throw;
        return *reader.keyframe_;
    }
}

std::optional<Keyframe> Replay::keyframe_from(std::int64_t tick) const {
    require_tick(tick);
    std::optional<Keyframe> after;
    Keyframe before = opened_->search(tick, after);
    return before.tick == tick ? std::move(before) : after;
}

std::vector<std::string> Replay::load(const Keyframe& keyframe, State& state) const {
    const std::vector<Field*> targets = prepare_to_load(state, header().fields);
    BlockReader reader = opened_->blocks;
    Allowance allowance = opened_->allowance;
    std::vector<std::string> left_out;
    for (std::size_t field = 0; field < targets.size(); ++field) {
        if (targets[field] == nullptr) {
            left_out.push_back(header().fields[field].name);
            continue;
        }
        PackLoader loader(*targets[field], allowance);
        for (const Keyframe::Pack& pack : keyframe.packs[field]) {
            std::vector<bool> outdated;
            if (pack.mask != 0) {
                outdated = opened_->decode(opened_->block_at(reader, pack.mask, BlockKind::mask), [](Decoder& in) {
                    const ByteSpan bits = in.rest();
                    if (bits.size() > pack_bytes / 8) throw InputError("a mask is longer than any pack");
                    return decode_bits(bits);
                });
            }
            opened_->decode(opened_->block_at(reader, pack.offset, BlockKind::pack),
                            [&](Decoder& in) { loader.load(in.rest(), outdated); });
        }
    }
    return left_out;
}

State Replay::state_of(const Keyframe& keyframe) const {
    State state(header().fields);
    load(keyframe, state);
    return state;
}

TickReader Replay::read_from(std::int64_t tick) const {
    TickReader reader(opened_);
    reader.start_at(keyframe_for(tick));
    while (reader->tick < tick) {
        if (!reader.next()) opened_->refuse(reader.offset_, "ticks are missing before it");
    }
    reader.current_.inputs.clear();
    return reader;
}

Survey Replay::survey(const std::function<void(const Input&)>& on_input) const {
    Survey survey;
    Allowance allowance = opened_->allowance;
    TickReader reader(opened_);
    while (const std::optional<Block> block = reader.advance_checked()) {
        const std::uint64_t bytes = block->end - block->offset;
        switch (block->kind) {
            case BlockKind::inputs:
                survey.inputs += std::ssize(reader.next_inputs_);
                if (on_input) std::ranges::for_each(reader.next_inputs_, on_input);
                break;
            case BlockKind::tick: survey.hash_bytes += bytes; break;
            case BlockKind::asset: survey.asset_bytes += bytes; break;
            case BlockKind::keyframe: survey.keyframes.push_back(reader->tick); [[fallthrough]];
            case BlockKind::pack:
            case BlockKind::mask:
            case BlockKind::signpost: survey.keyframe_bytes += bytes; break;
            case BlockKind::note: survey.notes.push_back(opened_->note_in(*block, allowance)); break;
            default: break;
        }
    }
    std::ranges::stable_sort(survey.notes, {}, &Note::tick);
    return survey;
}

void Replay::add_note(const Note& note) const {
    release_from_guard(path());
    AtomicFile file(path(), Link::follow);
    // Other notes may have come since this object was made, but no more can while the draft is open.
    const Replay current(path(), opened_->allowance);
    release_from_guard(path());
    current.survey();
    const bool is_unfinished_tick = !current.complete() && note.tick == current.last_tick() + 1;
    if (!is_unfinished_tick) current.require_tick(note.tick);
    // Blocks are valid only at their offsets, so all stay where they are, and only the end block moves.
    constexpr std::uint64_t step_bytes = 1 << 20;
    const std::uint64_t end = current.opened_->end;
    BlockReader reader = current.opened_->blocks;
    for (std::uint64_t offset = 0; offset < end; offset += step_bytes) {
        file.write(reader.bytes_at(offset, std::min(step_bytes, end - offset)));
    }
    Encoder out;
    encode_block(out, end, BlockKind::note, encode_note(note));
    if (current.complete()) encode_block(out, end + out.bytes().size(), BlockKind::end, {});
    file.write(out.bytes());
    file.commit();
}

std::string incomplete_notice(const Replay& replay) {
    if (replay.is_salvaged() || replay.has_damaged_end())
        return fmt::format("this replay is damaged after tick {}", replay.last_tick());
    if (!replay.has_ticks()) return "this replay is incomplete: it stops before its first tick is whole";
    return fmt::format("this replay is incomplete: it was cut short after tick {}", replay.last_tick());
}

TickReader::TickReader(std::shared_ptr<const Replay::Opened> opened)
    : opened_(std::move(opened)),
      blocks_(opened_->blocks),
      offset_(opened_->header_end),
      current_{.tick = opened_->header.first_tick - 1} {}

void TickReader::start_at(const Keyframe& keyframe) {
    offset_ = opened_->block_at(blocks_, keyframe.offset, BlockKind::keyframe).end;
    current_ = {.tick = keyframe.tick, .digest = keyframe.digest, .camera = keyframe.camera};
    next_camera_ = keyframe.camera;
    keyframe_ = keyframe;
}

bool TickReader::next() {
    while (const std::optional<Block> block = advance_checked()) {
        if (block->kind == BlockKind::tick) return true;
    }
    return false;
}

std::optional<Block> TickReader::advance() {
    const std::optional<Block> block = blocks_.read(offset_);
    if (!block) return std::nullopt;
    apply(*block);
    offset_ = block->end;
    return block;
}

std::optional<Block> TickReader::advance_checked() {
    if (offset_ == opened_->end && !opened_->damaged) {
        if (current_.tick != opened_->last_tick) opened_->refuse(offset_, "the ticks before it do not add up");
        return std::nullopt;
    }
    const std::optional<Block> block = advance();
    if (!block) opened_->refuse(offset_, "its checksum is wrong", current_.tick);
    if (block->kind == BlockKind::end)
        opened_->refuse(block->end, "it lies after the end of the replay", current_.tick);
    return block;
}

void TickReader::apply(const Block& block) {
    if (!keyframe_ && (block.kind == BlockKind::inputs || block.kind == BlockKind::tick)) {
        opened_->refuse(block.offset, "it comes before the first keyframe");
    }
    switch (block.kind) {
        case BlockKind::inputs:
            next_inputs_ = opened_->decode(block, decode_inputs);
            if (next_inputs_.empty() || next_inputs_.front().tick != current_.tick + 1) {
                opened_->refuse(block.offset, "it has no inputs for the next tick", current_.tick);
            }
            break;
        case BlockKind::tick:
            opened_->decode(block, [&](Decoder& in) { decode_digest(in, current_.digest); });
            ++current_.tick;
            current_.inputs = std::exchange(next_inputs_, {});
            current_.camera = next_camera_;
            break;
        case BlockKind::camera: next_camera_ = opened_->decode(block, [](Decoder& in) { return in.value(); }); break;
        case BlockKind::keyframe: {
            Keyframe keyframe = opened_->keyframe_in(block);
            if (!keyframe_) current_ = {current_.tick + 1, {}, keyframe.digest, keyframe.camera};
            if (keyframe.tick != current_.tick || keyframe.digest != current_.digest) {
                opened_->refuse(block.offset, "it is not the keyframe of the tick before it");
            }
            keyframe_ = std::move(keyframe);
            break;
        }
        default: break;
    }
}

}  // namespace retick
