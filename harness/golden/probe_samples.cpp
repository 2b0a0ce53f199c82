#include "harness/golden/probe_samples.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/golden/provenance.hpp"
#include "harness/io/json.hpp"
#include "harness/io/quoting.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::string_view samples_opening = "retick probes ";
/// Of each kind: round ticks, and those that the scenario names.
constexpr std::int64_t sampled_ticks_max = 40;

/// A name as it opens a line: in quotes unless it is a plain word.
std::string name_in_samples(const std::string& name) {
    const bool is_plain = !name.empty() && std::ranges::all_of(name, [](char letter) {
        return static_cast<unsigned char>(letter) > ' ' && letter != '"';
    });
    return is_plain ? name : Json(name).to_string();
}

/// Takes the last word off a line.
std::string_view take_last_word(std::string_view& line) {
    const std::size_t space = line.rfind(' ');
    if (space == std::string_view::npos) throw InputError("a line is cut short");
    const std::string_view word = line.substr(space + 1);
    line = line.substr(0, space);
    return word;
}

std::int64_t tick_in(std::string_view word) {
    const std::optional<std::uint64_t> tick = parse_unsigned(word);
    if (!tick || *tick > ticks_max) throw InputError("a tick is malformed");
    return static_cast<std::int64_t>(*tick);
}

void parse_sampled_ticks(std::string_view line, ProbeSamples& samples) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() < 2 || words[0] != "ticks") throw InputError("it lists no ticks");
    if (std::ssize(words) > 100 * sampled_ticks_max) throw InputError("it lists too many ticks");
    for (const std::string_view word : std::span(words).subspan(1)) {
        if (!samples.ticks.empty() && tick_in(word) <= samples.ticks.back())
            throw InputError("its ticks are out of order");
        samples.ticks.push_back(tick_in(word));
    }
}

void require_whole_curve(const ProbeSamples& samples) {
    if (!samples.curves.empty() && samples.curves.back().values.size() != samples.ticks.size())
        throw InputError("a probe stops before the last tick");
}

/// `NAME keys TAG` begins a curve, and `NAME at TICK = VALUE` carries it on.
void parse_sample_line(std::string_view line, ProbeSamples& samples) {
    const std::string_view last = take_last_word(line);
    const std::string_view kind = take_last_word(line);
    if (kind == "keys") {
        require_whole_curve(samples);
        const std::optional<std::uint64_t> tag = parse_unsigned(last, 16);
        if (!tag || *tag > UINT32_MAX) throw InputError("a digest is malformed");
        samples.curves.push_back(
            {line.starts_with('"') ? Json::parse(line).text() : std::string(line), static_cast<std::uint32_t>(*tag)});
        if (name_in_samples(samples.curves.back().name) != line) throw InputError("a name is malformed");
        return;
    }
    const std::optional<Decimal> value = Decimal::parse(last);
    const auto tick = std::ranges::find(samples.ticks, tick_in(take_last_word(line)));
    if (kind != "=" || !value || take_last_word(line) != "at" || samples.curves.empty() ||
        name_in_samples(samples.curves.back().name) != line)
        throw InputError("this is no sample of the probe above");
    std::vector<Decimal>& values = samples.curves.back().values;
    const auto index = static_cast<std::size_t>(tick - samples.ticks.begin());
    if (tick == samples.ticks.end() || index < values.size() || (index > 0 && values.empty()))
        throw InputError("a sample is out of order");
    if (!values.empty()) values.resize(index, Decimal(values.back()));
    values.push_back(*value);
}

/// The least of 1, 2, 5, 10, 20, 30, 60, 120, 300, 600... that is at least so many ticks: round in seconds too.
std::int64_t round_stride(std::int64_t least) {
    for (const std::int64_t stride : {1, 2, 5, 10, 20, 30}) {
        if (stride >= least) return stride;
    }
    for (std::int64_t unit = ticks_per_second;; unit *= 10) {
        for (const std::int64_t factor : {1, 2, 5}) {
            if (unit * factor >= least) return unit * factor;
        }
    }
}

}  // namespace

ProbeSamples ProbeSamples::of(const Scenario& scenario) {
    ProbeSamples samples;
    for (const NamedProbe& probe : scenario.probes)
        samples.curves.push_back({probe.name, static_cast<std::uint32_t>(digest_of_text(probe.probe.to_string()))});
    return samples;
}

ProbeSamples ProbeSamples::parse(std::string_view text, const Origin& origin) {
    const std::vector<std::string_view> lines = split(text, '\n');
    ProbeSamples samples;
    std::size_t line = 0;
    try {
        if (lines[0] != fmt::format("{}{}", samples_opening, format_version))
            throw InputError(fmt::format("it does not begin with \"{}{}\"", samples_opening, format_version));
        for (line = 1; line < lines.size(); ++line) {
            if (lines[line].empty()) continue;
            (samples.ticks.empty() ? parse_sampled_ticks : parse_sample_line)(lines[line], samples);
        }
        --line;
        if (samples.ticks.empty()) throw InputError("it lists no ticks");
        require_whole_curve(samples);
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("this golden is damaged: {}; restore it, or write it anew with --update", error.what()),
            origin.at_line(static_cast<int>(line) + 1));
    }
    return samples;
}

std::string ProbeSamples::to_string() const {
    std::string text = fmt::format("{}{}\nticks", samples_opening, format_version);
    for (const std::int64_t tick : ticks) text += fmt::format(" {}", tick);
    text += '\n';
    for (const Curve& curve : curves) {
        const std::string name = name_in_samples(curve.name);
        text += fmt::format("\n{} keys {:08x}\n", name, curve.tag);
        for (std::size_t index = 0; index < ticks.size(); ++index) {
            if (index > 0 && index + 1 < ticks.size() && curve.values[index] == curve.values[index - 1]) continue;
            text += fmt::format("{} at {} = {}\n", name, ticks[index], curve.values[index].to_string());
        }
    }
    return text;
}

void ProbeSamples::add(const Subject& subject) {
    ticks.push_back(subject.tick());
    for (std::size_t probe = 0; probe < curves.size(); ++probe)
        curves[probe].values.push_back(subject.measure(subject.scenario().probes[probe].probe));
}

ProbeSamples ProbeSamples::at(const std::set<std::int64_t>& wanted) const {
    ProbeSamples kept;
    for (const Curve& curve : curves) kept.curves.push_back({curve.name, curve.tag});
    for (std::size_t index = 0; index < ticks.size(); ++index) {
        if (!wanted.contains(ticks[index])) continue;
        kept.ticks.push_back(ticks[index]);
        for (std::size_t probe = 0; probe < curves.size(); ++probe)
            kept.curves[probe].values.push_back(curves[probe].values[index]);
    }
    return kept;
}

const ProbeSamples::Curve* ProbeSamples::find(const std::string& name) const {
    const auto found = std::ranges::find(curves, name, &Curve::name);
    return found != curves.end() ? &*found : nullptr;
}

std::set<std::int64_t> ticks_to_sample(const Subject& subject) {
    const std::int64_t first = subject.first_tick();
    const std::int64_t last = subject.last_tick();
    std::set<std::int64_t> ticks;
    const auto add = [&](std::int64_t tick) {
        if (std::ssize(ticks) < sampled_ticks_max && tick >= first && tick <= last) ticks.insert(tick);
    };
    for (const Expectation& expectation : subject.scenario().expectations) {
        add(expectation.ticks.first);
        add(expectation.ticks[expectation.ticks.count() - 1]);
    }
    for (const Frame& frame : subject.scenario().frames) std::ranges::for_each(frame.ticks, add);
    const std::int64_t stride = round_stride(divide_up(last - first, sampled_ticks_max));
    for (std::int64_t tick = divide_up(first, stride) * stride; tick < last; tick += stride) ticks.insert(tick);
    ticks.insert({first, last});
    return ticks;
}

}  // namespace retick
