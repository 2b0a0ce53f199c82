#include "harness/replay/recorder.hpp"

namespace retick {

Recorder::Recorder(const Path& path, ReplayHeader header, const Assets& assets, Publish publish, Link link)
    : file_(path, link),
      keyframe_ticks_(header.keyframe_ticks),
      tick_(header.first_tick - 1),
      fields_(header.fields.size()) {
    header.assets = assets.size();
    file_.append(BlockKind::header, encode_header(header));
    add_assets(assets);
    if (publish == Publish::early) file_.publish();
}

void Recorder::add_assets(const Assets& assets) {
    for (const auto& [name, content] : assets) {
        if (asset_names_.insert(name).second) asset_offsets_.push_back(file_.append(BlockKind::asset, *content));
    }
}

void Recorder::begin_tick(std::span<const Input> inputs) {
    if (inputs.empty()) return;
    RETICK_ASSERT(!earlier_.empty() && inputs.front().tick == tick_ + 1, "inputs are recorded just before their tick");
    file_.append(BlockKind::inputs, encode_inputs(inputs));
}

void Recorder::end_tick(const StateHash& hash) {
    RETICK_ASSERT(hash.state().size() == fields_.size(), "the state has other fields than the header");
    const bool is_first = earlier_.empty();
    if (is_first) {
        digest_ = TickDigest::of(hash);
        ++tick_;
    } else {
        copy_tick(TickDigest::of(hash));
    }
    if (is_first || (keyframe_ticks_ > 0 && tick_ % keyframe_ticks_ == 0)) keyframe(hash);
}

void Recorder::copy_tick(const TickDigest& digest) {
    RETICK_ASSERT(!earlier_.empty(), "a replay begins with a state");
    out_.clear();
    encode_digest(out_, digest_, digest);
    file_.append(BlockKind::tick, out_.bytes());
    digest_ = digest;
    ++tick_;
}

void Recorder::keyframe(const StateHash& hash) {
    if (!earlier_.empty() && earlier_.back().link.tick == tick_) return;
    Keyframe keyframe{.tick = tick_, .digest = digest_, .camera = camera_};
    for (std::size_t field = 0; field < fields_.size(); ++field) {
        keyframe.packs.push_back(fields_[field].write(file_, hash, field));
    }
    append_keyframe(std::move(keyframe));
}

void Recorder::append_keyframe(Keyframe keyframe) {
    keyframe.assets = asset_offsets_;
    keyframe.earlier.clear();
    for (const EarlierKeyframe& earlier : earlier_) keyframe.earlier.push_back(earlier.link);
    const std::uint64_t offset = file_.append(BlockKind::keyframe, encode_keyframe(keyframe));
    file_.append(BlockKind::signpost, encode_signpost(offset));

    // The next keyframe links to this one, and to those whose numbers are this one's with low bits cleared. That
    // lets a reader halve its way to any tick.
    const std::uint64_t number = earlier_.empty() ? 0 : earlier_.back().number + 1;
    while (!earlier_.empty() && earlier_.back().number > (number & (number - 1))) earlier_.pop_back();
    earlier_.push_back({number, {tick_, offset}});
}

void Recorder::copy_history(const Path& replay, std::int64_t last_tick) {
    BlockReader reader(replay);
    std::map<std::uint64_t, std::uint64_t> moved;
    for (std::optional<Block> block = reader.read(preamble_bytes); block; block = reader.read(block->end)) {
        const bool begins_tick = block->kind == BlockKind::inputs || block->kind == BlockKind::tick;
        if (begins_tick && (tick_ >= last_tick || earlier_.empty())) break;
        copy_block(*block, moved);
    }
    if (tick_ != last_tick)
        throw InputError("this replay is damaged after tick " + std::to_string(tick_), Origin(replay.string()));
}

void Recorder::copy_block(const Block& block, std::map<std::uint64_t, std::uint64_t>& moved) {
    const bool is_state = block.kind == BlockKind::pack || block.kind == BlockKind::mask;
    const Bytes payload = is_state ? Bytes() : block.payload({});
    Decoder in(payload);
    switch (block.kind) {
        case BlockKind::pack:
        case BlockKind::mask: moved[block.offset] = file_.append(block); break;
        case BlockKind::inputs: file_.append(block); break;
        case BlockKind::asset: add_assets({{asset_name(payload), std::make_shared<const Bytes>(payload)}}); break;
        case BlockKind::camera: camera(in.value()); break;
        case BlockKind::tick:
            decode_digest(in, digest_);
            file_.append(block);
            ++tick_;
            break;
        case BlockKind::keyframe: {
            Keyframe keyframe = decode_keyframe(in, fields_.size(), block.offset);
            for (std::vector<Keyframe::Pack>& packs : keyframe.packs) {
                for (Keyframe::Pack& pack : packs) pack = {moved[pack.offset], moved[pack.mask]};
            }
            tick_ = keyframe.tick;
            digest_ = keyframe.digest;
            append_keyframe(std::move(keyframe));
            break;
        }
        default: break;
    }
}

void Recorder::finish() {
    file_.append(BlockKind::end, {});
    file_.close();
}

void Recorder::leave_unfinished(std::span<const Input> inputs) {
    begin_tick(inputs);
    file_.close();
}

void Recorder::note(const Note& note) {
    file_.append(BlockKind::note, encode_note(note));
}

void Recorder::camera(const Value& pose) {
    if (pose == camera_) return;
    camera_ = pose;
    out_.clear();
    out_.value(pose);
    file_.append(BlockKind::camera, out_.bytes());
}

}  // namespace retick
