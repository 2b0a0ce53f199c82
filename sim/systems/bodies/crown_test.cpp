#include <gmock/gmock.h>

#include "sim/systems/bodies/store.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

TEST(BodiesCrown, ATreeLiesOnItsTrunkWithAllItsFoliageAboveTheGround) {
    // A level pole with a crown 13 voxels thick at its end falls off its post.
    Sandbox box(
        "systems = ['collapse', 'bodies']\nworld.size = [64, 32, 32]\nbodies = {settle = 'none', fracture = false}");
    box.build({"{do = 'fill', box = [[0, 0, 0], [63, 31, 7]], material = 'stone'}",
               "{do = 'fill', box = [[11, 15, 8], [11, 15, 16]], material = 'stone'}",
               "{do = 'fill', box = [[36, 9, 12], [48, 21, 24]], material = 'leaves'}",
               "{do = 'fill', box = [[10, 14, 17], [44, 16, 19]], material = 'bark'}"});
    box.input({"{do = 'dig', box = [[11, 15, 8], [11, 15, 16]]}"});
    box.run(180);
    ASSERT_EQ(of_all(box, "count"), 1);
    EXPECT_EQ(of_all(box, "awake"), 0);
    EXPECT_EQ(of_all(box, "voxels"), 13 * 13 * 13 + 26 * 9);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);

    const View view = box.view();
    const RowId id = view.read(body_table).ids().front();
    const Body& body = *view.read(body_table).find(id);
    const Shape& shape = *shape_of_body(view, id);
    EXPECT_THAT(connected_parts(shape, std::vector<std::uint8_t>(shape.cells.size())), testing::SizeIs(1));
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        const Real height = (body.position + body.rotation.matrix() * shape.arm(cell)).z;
        ASSERT_GT(height, Real::whole(8));
        const bool is_wood = view.shared<Rules>()[shape.cells[cell].material()].solid;
        ASSERT_TRUE(!is_wood || height < Real::whole(11));
    }
}

TEST(BodiesCrown, ATreeThatIsCutCleanThroughFallsOffItsStumpAndRests) {
    Sandbox box("systems = ['plants', 'collapse', 'bodies']\nworld.size = [128, 128, 64]\nbodies.settle = 'none'");
    box.build({"{do = 'fill', box = [[0, 0, 0], [127, 127, 3]], material = 'stone'}",
               "{do = 'plant', at = [64, 64], species = 'conifer', height = 50, seed = 1}"});
    box.input({"{do = 'dig', box = [[56, 56, 4], [72, 72, 5]]}"});
    box.run(420);
    EXPECT_EQ(of_all(box, "awake") + of_all(box, "violations"), 0);
    const Body& tree = *box.view().read(body_table).find(1);
    EXPECT_LT(abs(tree.rotation.matrix()[2].z), one / 2);
    EXPECT_GT(std::ssize(box.view().read(cell_lists).get(1)), of_all(box, "matter") * 0.9);
}

}  // namespace
}  // namespace retick::bodies
