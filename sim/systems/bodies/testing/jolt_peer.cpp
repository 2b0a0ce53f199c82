#include "sim/systems/bodies/testing/jolt_peer.hpp"

// Jolt's other headers need this one before them.
#include <Jolt/Jolt.h>
//
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <vector>

namespace retick::bodies {
namespace {

/// The walls are layer 0 and the blocks layer 1, each in a tree of its own.
struct Layers final : JPH::BroadPhaseLayerInterface {
    JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
        return JPH::BroadPhaseLayer(static_cast<JPH::uint8>(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char* GetBroadPhaseLayerName(JPH::BroadPhaseLayer /*layer*/) const override {
        return "layer";
    }
#endif
};

struct Library {
    Library() {
        JPH::RegisterDefaultAllocator();
        JPH::Factory::sInstance = new JPH::Factory;
        JPH::RegisterTypes();
    }
};

JPH::Vec3 vector_of(const std::array<float, 3>& a) {
    return {a[0], a[1], a[2]};
}

}  // namespace

struct JoltPeer::Engine {
    JPH::BodyID add(const Scene& scene, JPH::Vec3 half, JPH::Vec3 at, JPH::Quat rotation, bool moves) {
        JPH::BodyCreationSettings settings(new JPH::BoxShape(half, half.ReduceMin() / 10), at, rotation,
                                           moves ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static, moves ? 1 : 0);
        settings.mFriction = scene.friction;
        settings.mRestitution = scene.elasticity;
        settings.mLinearDamping = settings.mAngularDamping = 0;
        settings.mAllowSleeping = false;
        return system.GetBodyInterface().CreateAndAddBody(
            settings, moves ? JPH::EActivation::Activate : JPH::EActivation::DontActivate);
    }

    Layers layers;
    JPH::ObjectVsBroadPhaseLayerFilter all_trees;
    JPH::ObjectLayerPairFilter all_pairs;
    JPH::TempAllocatorImpl memory{128 << 20};
    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
    JPH::PhysicsSystem system;
    std::vector<JPH::BodyID> blocks;
};

JoltPeer::JoltPeer(const Scene& scene) {
    static const Library library;
    engine_ = std::make_unique<Engine>();
    const auto count = static_cast<JPH::uint>(scene.blocks.size() + 5);
    engine_->system.Init(count, 0, count * 32, count * 16, engine_->layers, engine_->all_trees, engine_->all_pairs);
    engine_->system.SetGravity({0, 0, -scene.gravity});
    const JPH::Vec3 half = vector_of(scene.size) / 2;
    for (const JPH::Vec3& side :
         {JPH::Vec3(0, 0, -1), JPH::Vec3(-1, 0, 0), JPH::Vec3(1, 0, 0), JPH::Vec3(0, -1, 0), JPH::Vec3(0, 1, 0)})
        engine_->add(scene, half, half + half * side * 2, JPH::Quat::sIdentity(), false);
    for (const Block& block : scene.blocks) {
        const auto [x, y, z, w] = block.rotation;
        engine_->blocks.push_back(engine_->add(scene, vector_of(block.half), vector_of(block.position),
                                               JPH::Quat(x, y, z, w).Normalized(), true));
    }
    engine_->system.OptimizeBroadPhase();
}

JoltPeer::~JoltPeer() = default;

void JoltPeer::run(int ticks) {
    for (int tick = 0; tick < ticks; ++tick) engine_->system.Update(1.0F / 60, 2, &engine_->memory, &engine_->jobs);
}

std::array<float, 3> JoltPeer::position(std::size_t block) const {
    const JPH::Vec3 at = engine_->system.GetBodyInterface().GetPosition(engine_->blocks[block]);
    return {at.GetX(), at.GetY(), at.GetZ()};
}

}  // namespace retick::bodies
