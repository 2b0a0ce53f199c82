// A pyramid of crates in Box2D 2.4, and balls to throw at it. docs/your-own-game.md goes through it.
//
// Box2D cannot save its contacts, so this game names a copy of what the engine holds and offers no way to restore.
// `--bug addresses` plants a desync.
#include <box2d/box2d.h>
#include <retick/game.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string_view>
#include <vector>

namespace {

constexpr float tick_s = 1.0F / 60;
constexpr std::size_t crates_max = 200;
constexpr int ticks_played = 300;

/// What is hashed of a body.
struct Pose {
    b2Vec2 position;
    float angle;
    b2Vec2 velocity;
    float spin;
    bool is_awake;
};

struct Throw {
    float height;
    float speed;
};

struct Clear {
    int count;
};

/// A game's own object for each body.
struct Crate {
    b2Body* body = nullptr;
};

struct Yard {
    b2World world{{0, -10}};
    std::vector<std::unique_ptr<Crate>> crates;
    std::vector<Pose> poses;
    bool sorts_by_address = false;

    void add(const b2Shape& shape, float density, b2Vec2 position, b2Vec2 velocity) {
        b2BodyDef definition;
        definition.type = b2_dynamicBody;
        definition.position = position;
        definition.linearVelocity = velocity;
        crates.push_back(std::make_unique<Crate>(Crate{world.CreateBody(&definition)}));
        crates.back()->body->CreateFixture(&shape, density)->SetFriction(0.6F);
    }

    void build(int rows) {
        const b2BodyDef still;
        b2EdgeShape ground;
        ground.SetTwoSided({-500, 0}, {500, 0});
        world.CreateBody(&still)->CreateFixture(&ground, 0);
        b2PolygonShape box;
        box.SetAsBox(0.5F, 0.5F);
        for (int row = 0; row < rows; ++row) {
            for (int place = 0; place < rows - row; ++place)
                add(box, 1, {static_cast<float>(2 * place + row) * 0.5625F, static_cast<float>(row) + 0.5F}, {0, 0});
        }
    }
};

Yard& yard_of(void* user) {
    return *static_cast<Yard*>(user);
}

void* locate_poses(void* user, std::size_t* count) {
    Yard& yard = yard_of(user);
    yard.poses.clear();
    for (const auto& crate : yard.crates) {
        const b2Body& body = *crate->body;
        yard.poses.push_back(
            {body.GetPosition(), body.GetAngle(), body.GetLinearVelocity(), body.GetAngularVelocity(), body.IsAwake()});
    }
    *count = yard.poses.size();
    return yard.poses.data();
}

void throw_ball(void* user, const void* input) {
    const Throw& order = *static_cast<const Throw*>(input);
    if (yard_of(user).crates.size() >= crates_max) return;
    b2CircleShape ball;
    ball.m_radius = 0.75F;
    yard_of(user).add(ball, 8, {-8, order.height}, {order.speed, 0});
}

/// Takes away the oldest crates.
void clear_crates(void* user, const void* input) {
    Yard& yard = yard_of(user);
    for (int left = static_cast<const Clear*>(input)->count; left > 0 && !yard.crates.empty(); --left) {
        // What the first entry of a std::set<Crate*> would be.
        const auto oldest =
            yard.sorts_by_address ? std::min_element(yard.crates.begin(), yard.crates.end()) : yard.crates.begin();
        yard.world.DestroyBody((*oldest)->body);
        yard.crates.erase(oldest);
    }
}

double highest(void* user) {
    float top = 0;
    for (const auto& crate : yard_of(user).crates) top = std::max(top, crate->body->GetPosition().y);
    return top;
}

}  // namespace

int main(int argc, char** argv) {
    Yard yard;
    yard.sorts_by_address = argc > 2 && std::string_view(argv[2]) == "addresses";
    retick_game* game = RETICK_OPEN("crates", 1, &yard);
    retick_part* poses = retick_array(game, "poses", sizeof(Pose), locate_poses, nullptr);
    RETICK_COLUMN(poses, Pose, position.x, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, position.y, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, angle, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, velocity.x, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, velocity.y, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, spin, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, is_awake, RETICK_UINT);
    retick_verb* throws = retick_input(game, "throw", sizeof(Throw), throw_ball);
    RETICK_KEY(throws, Throw, height, RETICK_FLOAT, 1, 10);
    RETICK_KEY(throws, Throw, speed, RETICK_FLOAT, 5, 40);
    RETICK_KEY(retick_input(game, "clear", sizeof(Clear), clear_crates), Clear, count, RETICK_INT, 1, 3);
    retick_probe(game, "highest", highest);
    yard.build(static_cast<int>(std::clamp(retick_setting(game, "rows", 6), 1.0, 15.0)));

    while ((retick_driven(game) != 0 || retick_tick(game) < ticks_played) && RETICK_BEGIN(game) != 0) {
        yard.world.Step(tick_s, 8, 3);
        RETICK_END(game);
        const Throw pitch{3, 25};
        if (retick_tick(game) == 60) retick_give(throws, &pitch);
    }
    if (retick_driven(game) == 0) std::printf("the highest crate is at %.2f m\n", highest(&yard));
    retick_close(game);
}
