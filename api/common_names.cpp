// This is only compiled. A user's program may define these names beside `using namespace retick`, so <retick.hpp> must
// keep its own in nested namespaces. It may also declare another system's field again, by name and type.

#include <retick.hpp>

using namespace retick;

// The second declaration is ambiguous if Retick has the name too.
#define OWN_TYPE(Name) \
    struct Name {};    \
    static_assert(alignof(Name) == 1)
// NOLINTBEGIN(bugprone-macro-parentheses): the name in a declaration takes none
#define OWN_CONSTANT(name)  \
    constexpr int name = 1; \
    static_assert((name) == 1)
// NOLINTEND(bugprone-macro-parentheses)

OWN_TYPE(Aabb);
OWN_TYPE(Animal);
OWN_TYPE(Animals);
OWN_TYPE(Assets);
OWN_TYPE(Blast);
OWN_TYPE(Bodies);
OWN_TYPE(Body);
OWN_TYPE(Brick);
OWN_TYPE(Bytes);
OWN_TYPE(Camera);
OWN_TYPE(Checker);
OWN_TYPE(Collapse);
OWN_TYPE(Compounds);
OWN_TYPE(Document);
OWN_TYPE(Draft);
OWN_TYPE(Effect);
OWN_TYPE(Entity);
OWN_TYPE(Finish);
OWN_TYPE(Fire);
OWN_TYPE(Floor);
OWN_TYPE(Ground);
OWN_TYPE(Heap);
OWN_TYPE(Heat);
OWN_TYPE(Hex);
OWN_TYPE(Image);
OWN_TYPE(Impulse);
OWN_TYPE(Instance);
OWN_TYPE(Lamp);
OWN_TYPE(Layer);
OWN_TYPE(Learning);
OWN_TYPE(Look);
OWN_TYPE(Material);
OWN_TYPE(Matrix);
OWN_TYPE(Media);
OWN_TYPE(Mist);
OWN_TYPE(Model);
OWN_TYPE(Module);
OWN_TYPE(Motion);
OWN_TYPE(Occupant);
OWN_TYPE(Octaves);
OWN_TYPE(Paint);
OWN_TYPE(Plants);
OWN_TYPE(Pose);
OWN_TYPE(Rain);
OWN_TYPE(Ray);
OWN_TYPE(Real);
OWN_TYPE(Region);
OWN_TYPE(Rgb);
OWN_TYPE(Rotation);
OWN_TYPE(Scene);
OWN_TYPE(Sky);
OWN_TYPE(Slot);
OWN_TYPE(Space);
OWN_TYPE(Spray);
OWN_TYPE(Style);
OWN_TYPE(Terrain);
OWN_TYPE(Tool);
OWN_TYPE(Tree);
OWN_TYPE(Undo);
OWN_TYPE(Vector);
OWN_TYPE(Vector3);
OWN_TYPE(Volume);
OWN_TYPE(Voxel);
OWN_TYPE(Water);
OWN_TYPE(Weather);

OWN_CONSTANT(down);
OWN_CONSTANT(half);
OWN_CONSTANT(huge);
OWN_CONSTANT(layer);
OWN_CONSTANT(material);
OWN_CONSTANT(noise);
OWN_CONSTANT(one);
OWN_CONSTANT(up);
OWN_CONSTANT(volume);
OWN_CONSTANT(zero);

// These overload functions of Retick's.
constexpr int choose(int a, int /*b*/) {
    return a;
}
constexpr int commit(int a) {
    return a;
}
constexpr int join(int a, int b) {
    return a + b;
}
static_assert(join(choose(1, 2), commit(3)) == 4);

// What the manual shows or names.
template <class... Types>
constexpr bool are_complete = (std::is_destructible_v<Types> && ...);
static_assert(are_complete<terrain::Edit, terrain::Edited, water::Transfer, water::Receipt, water::Pools,
                           water::Currents, collapse::Detached, undo::Recalled, bodies::Predictor, space::Space>);

namespace {

[[maybe_unused]] void burn_one_voxel(Tick& tick, Int3 at) {
    tick.send(terrain::Edit{terrain::Cause::burn, {{.box = {at, at}, .voxel = {air}}}});
}

class CratePresenter final : public Presenter {
public:
    void present(const View& view, Scene& scene) override {
        if (!crate_) {
            crate_ = scene.make_volume({4, 4, 4});
            crate_->paint([](Int3) { return Paint::of(0xb07840); });
        }
        scene.instances.push_back({crate_, Vec3::middle_of(view.world().bounds())});
    }

private:
    std::shared_ptr<Volume> crate_;
};

[[maybe_unused]] SystemType::Part crate_presenter() {
    return render::presenter<CratePresenter>();
}

}  // namespace

constexpr Grid2<std::int32_t> water_volume{"water.volume"};
static_assert(water_volume.key == water::volume.key);
