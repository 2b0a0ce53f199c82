#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/game/library/game.hpp"
#include "harness/io/descriptor.hpp"

namespace retick::game {

/// Answers the harness that started this process. It listens between ticks, while the game waits in RETICK_END.
/// Throws InputError for a request that the game cannot meet.
class Server {
public:
    /// Greets the harness and learns what to run. Null when no harness started this process.
    static std::unique_ptr<Server> connect(Game& game);
    Server(Game& game, Descriptor socket);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    /// Whether the harness has finished with the game.
    bool is_over() const { return is_over_; }
    /// The scenario's `[settings]`.
    const Value& settings() const { return settings_; }

    /// Describes the game, and serves until it is to run its first tick.
    void introduce();
    /// Whether the tick that is running has its marks followed.
    bool wants_marks() const { return wants_marks_; }
    void mark(const char* name, GameLine place);
    /// Before a stretch of the game's own code.
    void upset() const;
    /// Answers for the tick that has ended, and serves until it is to run the next.
    void end_tick();
    /// Ends the talk with an error.
    void refuse(const std::string& message);

private:
    void serve();
    /// True for a tick, whose answer comes when it has run.
    bool answer(Decoder& in, Encoder& out);
    void open(Decoder& in);
    void take_tick(Decoder& in);
    void load(Decoder& in);
    void draw(Decoder& in, Encoder& out);
    void add_digest(Encoder& out);
    void add_changes(Encoder& out);

    Game& game_;
    Descriptor descriptor_;
    GameSocket socket_;
    bool is_over_ = false;
    Value settings_;
    bool poisons_stack_ = false;
    /// How far the harness has followed the copy of the state.
    std::vector<Cursor> sent_;
    bool wants_marks_ = false;
    std::size_t mark_count_ = 0;
    Encoder marks_;
};

}  // namespace retick::game
