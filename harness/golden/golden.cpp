#include "harness/golden/golden.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "harness/io/json.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::string_view golden_opening = "retick golden ";

template <class Integer>
Integer number_in(const std::vector<std::string_view>& words, std::size_t index, int base = 10) {
    const auto number = index < words.size() ? parse_unsigned(words[index], base) : std::nullopt;
    if (!number || !std::in_range<Integer>(*number)) throw InputError("a number is missing or malformed");
    return static_cast<Integer>(*number);
}

/// The line from one of its words on, with its spaces.
std::string_view rest_of(std::string_view line, const std::vector<std::string_view>& words, std::size_t index) {
    if (index >= words.size()) throw InputError("a line is cut short");
    return line.substr(words[index].data() - line.data());
}

std::string provenance_lines(const Provenance& provenance) {
    std::string text =
        fmt::format("hash {}\nrenderer {}\nscenario {}\ndata {}\n", provenance.hash_version,
                    provenance.renderer_version, hex(provenance.scenario_digest), hex(provenance.data_digest));
    if (provenance.written_digest) text += fmt::format("written {}\n", hex(*provenance.written_digest));
    for (const auto& [system, version] : provenance.rules_versions)
        text += fmt::format("rules {} {}\n", system, version);
    for (const auto& [name, value] : provenance.settings) text += fmt::format("setting {} {}\n", name, value);
    for (const auto& [name, tag] : provenance.entries) text += fmt::format("entry {:08x} {}\n", tag, name);
    for (const auto& [command, keys] : provenance.steps) {
        text += "steps " + command;
        for (const auto& [key, tag] : keys) text += fmt::format(" {}:{:08x}", key, tag);
        text += '\n';
    }
    return text;
}

}  // namespace

bool Golden::is_one(const Path& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    return line.find(golden_opening) != std::string::npos;
}

std::optional<std::uint64_t> Golden::hash_at(std::int64_t tick) const {
    return tick >= first_tick_ && tick <= last_tick() ? std::optional(hashes_[tick - first_tick_]) : std::nullopt;
}

void Golden::append(const TickDigest& digest, std::span<const FieldInfo> fields) {
    hashes_.push_back(digest.sums.hash);
    latest_tags_.resize(fields.size());
    for (std::size_t index = 0; index < latest_tags_.size(); ++index) {
        const std::uint16_t tag = digest.tags[index];
        if (std::exchange(latest_tags_[index], tag) == tag) continue;
        const std::string& name = fields[index].name;
        const auto field = static_cast<std::uint32_t>(std::ranges::find(fields_, name) - fields_.begin());
        if (field == fields_.size()) fields_.push_back(name);
        changes_.push_back({last_tick(), field, tag});
    }
}

std::optional<std::int64_t> Golden::first_difference(const Golden& other) const {
    for (std::int64_t tick = first_tick_; tick <= last_tick(); ++tick) {
        if (other.hash_at(tick) && other.hash_at(tick) != hash_at(tick)) return tick;
    }
    return std::nullopt;
}

std::map<std::string, std::uint16_t> Golden::tags_at(std::int64_t tick) const {
    std::vector<std::uint16_t> tags(fields_.size());
    for (const TagChange& change : changes_) {
        if (change.tick <= tick) tags[change.field] = change.tag;
    }
    std::map<std::string, std::uint16_t> by_name;
    for (std::size_t field = 0; field < fields_.size(); ++field) by_name.emplace(fields_[field], tags[field]);
    return by_name;
}

std::vector<std::string> Golden::differing_fields(const Golden& other, std::int64_t tick) const {
    std::map<std::string, std::uint16_t> differences = tags_at(tick);
    for (const auto& [name, tag] : other.tags_at(tick)) differences[name] ^= tag;
    std::vector<std::string> names;
    for (const auto& [name, difference] : differences) {
        if (difference != 0) names.push_back(name);
    }
    return names;
}

std::vector<std::string> Golden::work_grown(const Counters& counters) const {
    std::vector<std::string> lines;
    for (const auto& [name, before] : work_) {
        const auto now = counters.find(name);
        if (now == counters.end() || now->second <= before) continue;
        lines.push_back(fmt::format("{} grew from {} to {}", name, before, now->second));
    }
    return lines;
}

std::string Golden::to_string() const {
    std::string text = fmt::format("{}{}\n", golden_opening, format_version);
    if (owner) text += fmt::format("of {}\n", Json(std::vector{owner->name, owner->path}).to_string());
    text += provenance_lines(provenance_);
    if (probes_digest) text += fmt::format("probes {}\n", hex(*probes_digest));
    for (const auto& [name, frame] : frames) {
        text += fmt::format("frame {} {:08x} {:08x} {}\n", hex(frame.pixel_hash), frame.state_tag, frame.camera_tag,
                            Json(name).to_string());
    }
    for (const auto& [name, count] : work_) text += fmt::format("work {} {}\n", name, count);
    for (std::size_t field = 0; field < fields_.size(); ++field)
        text += fmt::format("field {} {}\n", field, fields_[field]);
    text += fmt::format("ticks {} {}\n", first_tick_, last_tick());

    auto change = changes_.begin();
    for (std::int64_t tick = first_tick_; tick <= last_tick(); ++tick) {
        text += fmt::format("{} {}", tick, hex(*hash_at(tick)));
        for (; change != changes_.end() && change->tick == tick; ++change)
            text += fmt::format(" {}:{:04x}", change->field, change->tag);
        text += '\n';
    }
    return text;
}

void Golden::parse_header_line(const std::vector<std::string_view>& words, std::optional<std::int64_t>& last_tick) {
    const std::string_view key = words[0];
    if (key == "hash") {
        provenance_.hash_version = number_in<int>(words, 1);
    } else if (key == "renderer") {
        provenance_.renderer_version = number_in<int>(words, 1);
    } else if (key == "scenario" || key == "data") {
        (key == "data" ? provenance_.data_digest : provenance_.scenario_digest) =
            number_in<std::uint64_t>(words, 1, 16);
    } else if (key == "rules" && words.size() == 3) {
        provenance_.rules_versions.emplace(words[1], number_in<int>(words, 2));
    } else if (key == "work" && words.size() == 3) {
        work_.emplace(words[1], number_in<std::int64_t>(words, 2));
    } else if (key == "field" && words.size() == 3 && number_in<std::size_t>(words, 1) == fields_.size()) {
        fields_.emplace_back(words[2]);
    } else if (key == "ticks") {
        first_tick_ = number_in<int>(words, 1);
        last_tick = number_in<int>(words, 2);
    } else {
        throw InputError(fmt::format("\"{}\" does not belong here", excerpt(key)));
    }
}

bool Golden::parse_record_line(std::string_view line, const std::vector<std::string_view>& words) {
    const std::string_view key = words[0];
    if (key == "of") {
        const std::vector<std::string> parts = Json::parse(rest_of(line, words, 1)).texts();
        if (parts.size() != 2) throw InputError("it names no scenario");
        owner = {parts[0], parts[1]};
    } else if (key == "frame") {
        const std::string name = Json::parse(rest_of(line, words, 4)).text();
        if (name.find('/') != std::string::npos || extension_of(name) != ".png")
            throw InputError("a frame's name is wrong");
        frames[name] = {number_in<std::uint64_t>(words, 1, 16), number_in<std::uint32_t>(words, 2, 16),
                        number_in<std::uint32_t>(words, 3, 16)};
    } else if (key == "probes") {
        probes_digest = number_in<std::uint64_t>(words, 1, 16);
    } else if (key == "written") {
        provenance_.written_digest = number_in<std::uint64_t>(words, 1, 16);
    } else if (key == "setting" && words.size() >= 3) {
        provenance_.settings.emplace(words[1], rest_of(line, words, 2));
    } else if (key == "entry") {
        provenance_.entries.emplace(rest_of(line, words, 2), number_in<std::uint32_t>(words, 1, 16));
    } else if (key == "steps" && words.size() >= 2) {
        for (const std::string_view word : std::span(words).subspan(2)) {
            const std::vector<std::string_view> parts = split(word, ':');
            provenance_.steps[std::string(words[1])].emplace(parts[0], number_in<std::uint32_t>(parts, 1, 16));
        }
    } else {
        return false;
    }
    return true;
}

void Golden::parse_tick_line(const std::vector<std::string_view>& words) {
    if (parse_unsigned(words[0]) != last_tick() + 1) throw InputError(fmt::format("expected tick {}", last_tick() + 1));
    hashes_.push_back(number_in<std::uint64_t>(words, 1, 16));
    if (words[1].size() != hex(0).size()) throw InputError("a hash is cut short");
    for (const std::string_view word : std::span(words).subspan(2)) {
        const std::vector<std::string_view> parts = split(word, ':');
        changes_.push_back({last_tick(), number_in<std::uint32_t>(parts, 0), number_in<std::uint16_t>(parts, 1, 16)});
        if (changes_.back().field >= fields_.size()) throw InputError("a tag names a field that the header lacks");
    }
}

Golden Golden::parse(std::string_view text, const Origin& origin) {
    const std::vector<std::string_view> lines = split(text, '\n');
    const std::vector<std::string_view> first = split(lines[0], ' ');
    const bool is_golden = first.size() == 3 && lines[0].starts_with(golden_opening);
    if (is_golden && parse_unsigned(first[2]) > format_version) {
        throw NewerGolden(fmt::format("this golden has format {}, and this program reads up to {}; use a newer retick",
                                      first[2], format_version),
                          origin.at_line(1));
    }
    Golden golden({});
    std::optional<std::int64_t> last_tick;
    std::size_t line = 0;
    try {
        if (!is_golden) throw InputError("it does not begin with \"retick golden\"");
        for (line = 1; line < lines.size(); ++line) {
            std::vector<std::string_view> words = split(lines[line], ' ');
            std::erase(words, "");
            if (words.empty()) continue;
            if (last_tick) {
                golden.parse_tick_line(words);
            } else if (!golden.parse_record_line(lines[line], words)) {
                golden.parse_header_line(words, last_tick);
            }
        }
        --line;
        if (last_tick != golden.last_tick()) throw InputError("it does not end at the tick that its header gives");
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("this golden is damaged: {}; restore it, or write it anew with --update", error.what()),
            origin.at_line(static_cast<int>(line) + 1));
    }
    return golden;
}

}  // namespace retick
