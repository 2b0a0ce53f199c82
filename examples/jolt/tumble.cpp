// A tower of cubes in Jolt 5, through Jolt's own SaveState and RestoreState. docs/your-own-game.md goes through it.
//
// `--bug unsaved` plants a desync: it leaves the contacts out of the save.
#include <Jolt/Jolt.h>
// Jolt's other headers need that one before them.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/StateRecorderImpl.h>
#include <Jolt/RegisterTypes.h>
#include <retick/game.h>

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr float tick_s = 1.0F / 60;
constexpr int cube_count = 6;
constexpr int ticks_played = 240;

/// The floor is layer 0 and the cubes layer 1, each in a tree of its own.
struct Layers final : JPH::BroadPhaseLayerInterface {
    JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
        return JPH::BroadPhaseLayer(static_cast<JPH::uint8>(layer));
    }
};

/// A save is only bytes to the harness. This copy beside it lets a report name the cube and the number.
struct Pose {
    JPH::Float3 position;
    JPH::Float3 velocity;
};

struct Push {
    int cube;
    float speed;
};

struct Room {
    Layers layers;
    JPH::ObjectVsBroadPhaseLayerFilter all_trees;
    JPH::ObjectLayerPairFilter all_pairs;
    JPH::TempAllocatorImpl memory{4 << 20};
    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
    JPH::PhysicsSystem physics;
    std::vector<JPH::BodyID> cubes;
    std::vector<Pose> poses;
    JPH::EStateRecorderState saved = JPH::EStateRecorderState::All;

    Room() {
        physics.Init(64, 0, 256, 256, layers, all_trees, all_pairs);
        JPH::BodyInterface& bodies = physics.GetBodyInterface();
        bodies.CreateAndAddBody(
            {new JPH::BoxShape({200, 1, 200}), {0, -1, 0}, JPH::Quat::sIdentity(), JPH::EMotionType::Static, 0},
            JPH::EActivation::DontActivate);
        for (int level = 0; level < cube_count; ++level) {
            const JPH::RVec3 centre(0, static_cast<float>(level) + 0.5F, 0);
            cubes.push_back(bodies.CreateAndAddBody(
                {new JPH::BoxShape({0.5F, 0.5F, 0.5F}), centre, JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic, 1},
                JPH::EActivation::Activate));
        }
    }
};

Room& room_of(void* user) {
    return *static_cast<Room*>(user);
}

void save_physics(void* user, retick_game* game) {
    JPH::StateRecorderImpl recorder;
    room_of(user).physics.SaveState(recorder, room_of(user).saved);
    const std::string bytes = recorder.GetData();
    retick_write(game, bytes.data(), bytes.size());
}

int load_physics(void* user, const void* data, std::size_t bytes) {
    JPH::StateRecorderImpl recorder;
    recorder.WriteBytes(data, bytes);
    recorder.Rewind();
    return room_of(user).physics.RestoreState(recorder) ? 1 : 0;
}

void* locate_poses(void* user, std::size_t* count) {
    Room& room = room_of(user);
    room.poses.resize(room.cubes.size());
    for (std::size_t cube = 0; cube < room.cubes.size(); ++cube) {
        room.physics.GetBodyInterface().GetPosition(room.cubes[cube]).StoreFloat3(&room.poses[cube].position);
        room.physics.GetBodyInterface().GetLinearVelocity(room.cubes[cube]).StoreFloat3(&room.poses[cube].velocity);
    }
    *count = room.poses.size();
    return room.poses.data();
}

void push_cube(void* user, const void* input) {
    const Push& push = *static_cast<const Push*>(input);
    room_of(user).physics.GetBodyInterface().AddLinearVelocity(room_of(user).cubes[push.cube], {push.speed, 0, 0});
}

double top_height(void* user) {
    return room_of(user).physics.GetBodyInterface().GetPosition(room_of(user).cubes.back()).GetY();
}

}  // namespace

int main(int argc, char** argv) {
    JPH::RegisterDefaultAllocator();
    JPH::Factory factory;
    JPH::Factory::sInstance = &factory;
    JPH::RegisterTypes();
    Room room;
    if (argc > 2 && std::string_view(argv[2]) == "unsaved")
        room.saved = JPH::EStateRecorderState::Global | JPH::EStateRecorderState::Bodies;

    retick_game* game = RETICK_OPEN("tumble", 1, &room);
    retick_saved(game, "physics", save_physics, load_physics);
    retick_part* poses = retick_array(game, "poses", sizeof(Pose), locate_poses, nullptr);
    RETICK_COLUMN(poses, Pose, position.x, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, position.y, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, position.z, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, velocity.x, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, velocity.y, RETICK_FLOAT);
    RETICK_COLUMN(poses, Pose, velocity.z, RETICK_FLOAT);
    retick_verb* pushes = retick_input(game, "push", sizeof(Push), push_cube);
    RETICK_KEY(pushes, Push, cube, RETICK_INT, 0, cube_count - 1);
    RETICK_KEY(pushes, Push, speed, RETICK_FLOAT, -10, 10);
    retick_probe(game, "top", top_height);

    while ((retick_driven(game) != 0 || retick_tick(game) < ticks_played) && RETICK_BEGIN(game) != 0) {
        room.physics.Update(tick_s, 1, &room.memory, &room.jobs);
        RETICK_END(game);
        const Push shove{2, 8};
        if (retick_tick(game) == 30) retick_give(pushes, &shove);
    }
    if (retick_driven(game) == 0) std::printf("the top cube is at %.2f m\n", top_height(&room));
    retick_close(game);
}
