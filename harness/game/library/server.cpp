#include "harness/game/library/server.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <bit>
#include <chrono>
#include <cstdlib>

#include "harness/game/floats.hpp"
#include "harness/game/library/last_words.hpp"
#include "harness/game/upsets.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"

namespace retick::game {
namespace {

/// Later marks of a tick are passed over, but for its end.
constexpr std::size_t marks_max = 4096;
constexpr std::size_t marks_bytes_max = std::size_t{1} << 30;
constexpr std::uint64_t picture_side_max = 16384;

Encoder begin_answer(GameStatus status = GameStatus::answer) {
    Encoder out;
    out.fixed(static_cast<std::uint8_t>(status));
    return out;
}

}  // namespace

std::unique_ptr<Server> Server::connect(Game& game) {
    const char* given = std::getenv(game_socket_variable);
    if (given == nullptr) return nullptr;
    const auto number = static_cast<int>(parse_unsigned(given).value_or(-1));
    // What the game starts in its turn is not driven.
    unsetenv(game_socket_variable);
    struct stat status {};
    if (fstat(number, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        throw InputError(
            fmt::format("the harness's socket, descriptor {}, did not reach the game; whatever starts the "
                        "game must leave it open",
                        number));
    }
    fcntl(number, F_SETFD, FD_CLOEXEC);
    return std::make_unique<Server>(game, Descriptor(number));
}

Server::Server(Game& game, Descriptor socket)
    : game_(game), descriptor_(std::move(socket)), socket_(descriptor_.get()) {
    socket_.send_line(fmt::format("{}{}", game_greeting, game_protocol_version));
    const std::optional<Bytes> request = socket_.receive();
    is_over_ = !request;
    if (is_over_) return;
    Decoder in(*request);
    open(in);
    report_crashes_to(descriptor_.get());
}

Server::~Server() {
    report_crashes_to(-1);
}

void Server::open(Decoder& in) {
    if (static_cast<GameRequest>(in.fixed<std::uint8_t>()) != GameRequest::open)
        throw InputError("the harness began with another request than to open");
    const Value table = in.value();
    game_.seed = static_cast<std::uint64_t>(table["seed"].integer());
    for (const std::string& key : table["settings"].keys()) settings_.set(key, table["settings"][key]);
    const std::string& wanted = table["upset"].text();
    if (wanted == "locale") change_locale();
    if (wanted == "addresses") scramble_heap();
    poisons_stack_ = wanted == "poison";
}

void Server::upset() const {
    if (poisons_stack_) poison_stack();
}

void Server::refuse(const std::string& message) {
    if (std::exchange(is_over_, true)) return;
    wants_marks_ = false;
    Encoder out = begin_answer(GameStatus::refusal);
    out.text(message);
    socket_.send(out.bytes());
}

void Server::introduce() {
    if (is_over_) return;
    game_.description.floats = float_mode();
    Encoder out = begin_answer();
    out.value(game_.description.to_value());
    socket_.send(out.bytes());
    serve();
}

void Server::mark(const char* name, GameLine place) {
    const bool is_full = mark_count_ >= marks_max || marks_.bytes().size() > marks_bytes_max;
    if (is_full && game_.is_in_tick) return;
    ++mark_count_;
    encode_game_mark(marks_, {name, std::move(place), std::string(float_mode())});
    game_.state.forget();
    add_changes(marks_);
}

void Server::end_tick() {
    if (is_over_) return;
    Encoder out = begin_answer();
    add_digest(out);
    out.varint(std::exchange(mark_count_, 0));
    out.raw(marks_.bytes());
    marks_.clear();
    wants_marks_ = false;
    socket_.send(out.bytes());
    serve();
}

void Server::serve() {
    while (!is_over_) {
        const std::optional<Bytes> request = socket_.receive();
        if (!request) break;
        Decoder in(*request);
        Encoder out = begin_answer();
        if (answer(in, out)) return;
        if (!is_over_) socket_.send(out.bytes());
    }
    is_over_ = true;
}

bool Server::answer(Decoder& in, Encoder& out) {
    switch (static_cast<GameRequest>(in.fixed<std::uint8_t>())) {
        case GameRequest::tick: take_tick(in); return true;
        case GameRequest::digest: add_digest(out); break;
        case GameRequest::state: add_changes(out); break;
        case GameRequest::load:
            load(in);
            add_digest(out);
            break;
        case GameRequest::probe: {
            const std::size_t probe = in.varint();
            if (probe >= game_.measures.size()) throw InputError("the game has no such probe");
            out.fixed(std::bit_cast<std::uint64_t>(game_.measures[probe]()));
            game_.state.forget();
            break;
        }
        case GameRequest::draw: draw(in, out); break;
        case GameRequest::fault: {
            const std::size_t field = in.varint(game_.state.fields().size() - 1);
            out.varint(game_.state.plant_fault(field, in.varint()) ? 1 : 0);
            add_digest(out);
            break;
        }
        default: throw InputError("the game's library does not know that request; link it with a newer one");
    }
    return false;
}

void Server::take_tick(Decoder& in) {
    wants_marks_ = in.varint(1) == 1;
    const std::vector<GameVerb>& verbs = game_.description.verbs;
    game_.waiting.clear();
    for (std::size_t left = in.count(sizeof(Given)); left > 0; --left) {
        const Value command = in.value();
        const GameVerb& verb = verb_of(command, verbs);
        game_.waiting.push_back({static_cast<std::size_t>(&verb - verbs.data()), verb.struct_of(command)});
    }
}

void Server::load(Decoder& in) {
    if (!game_.description.cannot_restore.empty()) throw InputError(game_.description.cannot_restore);
    const auto tick = static_cast<std::int64_t>(in.varint(ticks_max));
    State state(game_.state.fields());
    decode_changes(in, state);
    game_.tick = tick;
    game_.recent.clear();
    game_.state.restore(state);
    if (game_.restored) game_.restored();
    game_.state.forget();
}

void Server::draw(Decoder& in, Encoder& out) {
    if (!game_.draw) throw InputError("the game has no picture");
    const std::string frame = in.text();
    const auto width = static_cast<int>(in.varint(picture_side_max));
    const auto height = static_cast<int>(in.varint(picture_side_max));
    const std::span<std::byte> rgb = out.extend(std::size_t{3} * width * height);
    game_.draw(frame, width, height, reinterpret_cast<std::uint8_t*>(rgb.data()));
    game_.state.forget();
}

void Server::add_digest(Encoder& out) {
    const auto began = std::chrono::steady_clock::now();
    GameDigest digest{game_.state.digest(), std::string(float_mode())};
    digest.hashing_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - began).count();
    encode_game_digest(out, digest);
}

void Server::add_changes(Encoder& out) {
    encode_changes(out, game_.state.copy().state(), sent_);
}

}  // namespace retick::game
