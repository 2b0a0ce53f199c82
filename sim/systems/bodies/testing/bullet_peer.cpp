#include "sim/systems/bodies/testing/bullet_peer.hpp"

#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <map>

#include "sim/systems/bodies/shape.hpp"

namespace retick::bodies {
namespace {

// Bullet's margins are made for things of about one unit, so its unit is the voxel. Its time is in seconds.
constexpr btScalar rate = Rules::substeps_per_second;

btScalar scalar_of(Real value) {
    return static_cast<btScalar>(static_cast<double>(value.raw) / Real::unit);
}

btVector3 vector_of(const Vector& a) {
    return {scalar_of(a.x), scalar_of(a.y), scalar_of(a.z)};
}

}  // namespace

struct BulletPeer::Engine {
    template <class Kind, class... Arguments>
    Kind* make_shape(Arguments... arguments) {
        auto shape = std::make_unique<Kind>(arguments...);
        Kind* made = shape.get();
        shapes.push_back(std::move(shape));
        return made;
    }

    /// A body of one box is given as that box, which is Bullet's fastest way.
    btCollisionShape* shape_of(const Shape& shape) {
        if (shape.boxes.size() == 1) return make_shape<btBoxShape>(vector_of(shape.boxes[0].half));
        auto* compound = make_shape<btCompoundShape>();
        for (const CollisionBox& box : shape.boxes) {
            compound->addChildShape(btTransform(btQuaternion::getIdentity(), vector_of(box.centre)),
                                    make_shape<btBoxShape>(vector_of(box.half)));
        }
        return compound;
    }

    /// Bullet multiplies the friction and the elasticity of two things, so each is given the root.
    btRigidBody& add(btScalar mass, btCollisionShape* shape, const btVector3& inertia, const btTransform& place,
                     const Substance& substance) {
        btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, shape, inertia);
        info.m_startWorldTransform = place;
        info.m_friction = std::sqrt(scalar_of(substance.friction));
        info.m_restitution = std::sqrt(scalar_of(substance.elasticity));
        btRigidBody& body = *all.emplace_back(std::make_unique<btRigidBody>(info));
        if (mass > 0) body.setActivationState(DISABLE_DEACTIVATION);
        world.addRigidBody(&body);
        return body;
    }

    void add_walls(Int3 size, const Substance& substance) {
        const btVector3 half = vector_of(Vector::of(size)) / 2;
        for (const btVector3& side :
             {btVector3(0, 0, -1), btVector3(-1, 0, 0), btVector3(1, 0, 0), btVector3(0, -1, 0), btVector3(0, 1, 0)}) {
            add(0, make_shape<btBoxShape>(half), {0, 0, 0},
                btTransform(btQuaternion::getIdentity(), half + half * side * 2), substance);
        }
    }

    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> all;
    std::map<RowId, const btRigidBody*> by_id;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
};

BulletPeer::BulletPeer(const View& view) : engine_(std::make_unique<Engine>()) {
    const auto& rules = view.shared<Rules>();
    engine_->world.setGravity({0, 0, -scalar_of(rules.gravity) * rate * rate});
    engine_->world.getSolverInfo().m_numIterations = rules.iterations;
    engine_->world.getSolverInfo().m_restitutionVelocityThreshold = scalar_of(rules.bounce_speed) * rate;
    MaterialId material = air;
    view.read(body_table).for_each([&](RowId id, const Body& body) {
        const Shape shape(view.read(cell_lists).get(id), body.grade, rules);
        material = shape.cells[0].material();
        const btScalar mass = scalar_of(shape.mass);
        const btVector3 axis = vector_of(body.rotation.axis);
        const btTransform place(btQuaternion(axis.x(), axis.y(), axis.z(), scalar_of(body.rotation.scalar)),
                                vector_of(body.position));
        const btVector3 inertia = vector_of({shape.inertia[0].x, shape.inertia[1].y, shape.inertia[2].z}) * mass;
        btRigidBody& added = engine_->add(mass, engine_->shape_of(shape), inertia, place, rules[material]);
        added.setLinearVelocity(vector_of(body.velocity) * rate);
        added.setAngularVelocity(vector_of(body.spin) * rate);
        engine_->by_id[id] = &added;
    });
    engine_->add_walls(view.world().size, rules[material]);
}

BulletPeer::~BulletPeer() = default;

void BulletPeer::run(int ticks) {
    for (int step = 0; step < ticks * substeps; ++step) engine_->world.stepSimulation(1 / rate, 0);
}

std::array<double, 3> BulletPeer::position(RowId id) const {
    const btVector3& at = engine_->by_id.at(id)->getCenterOfMassPosition();
    return {at.x(), at.y(), at.z()};
}

int BulletPeer::contact_points() const {
    int points = 0;
    for (int index = 0; index < engine_->dispatcher.getNumManifolds(); ++index) {
        points += engine_->dispatcher.getManifoldByIndexInternal(index)->getNumContacts();
    }
    return points;
}

}  // namespace retick::bodies
