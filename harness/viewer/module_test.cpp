// A module as a user would write it, with all that it can bring.

#include <gmock/gmock.h>

#include "api/retick.hpp"
#include "harness/run/verify.hpp"
#include "harness/run/world_subject.hpp"
#include "harness/testing/workspace.hpp"
#include "harness/viewer/controls.hpp"
#include "render/renderer.hpp"

namespace retick::viewer {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

struct Apple {
    Vec3 at;
    std::int32_t pips = 0;

    static void columns(Columns<Apple>& add) {
        add("at", &Apple::at);
        add("pips", &Apple::pips);
    }
};
constexpr Table<Apple> apples{"orchard.apples"};
constexpr Grid2<std::uint8_t> shade{"orchard.shade"};

/// An apple is a cube of 4 voxels, whose low corner creeps east.
class Orchard final : public System {
public:
    static constexpr SystemInfo info{.name = "orchard", .about = "Apples", .phase = Phase::life};

    explicit Orchard(Setup& setup) {
        const MaterialId flesh = setup.shared<Materials>().named("apple").id;
        const auto shape = std::make_shared<const space::VoxelShape>(
            space::VoxelShape{.cells = {{-2, -2, -2}, {5, 5, 5}}, .cell_side = Fixed::ratio(1, 2), .at = [=](Int3) {
                                  return terrain::Voxel{flesh};
                              }});
        setup.owns(apples, "The apples");
        setup.owns(shade, "The shade");
        const auto describe = [=](const View&, RowId, const Apple& apple) {
            const space::Pose pose{apple.at + Vec3::corner_of({1, 1, 1})};
            return space::Occupant{
                .bounds = pose.bounds_of(shape->bounds()), .pose = pose, .material = flesh, .shape = shape};
        };
        space::publish(setup, apples, {.noun = "apple", .describe = describe});
        const int pips = setup.data("orchard")["pips"].int32();
        setup.command({"orchard.grow", "", {Parameter::point("at", "")}, [=](Tick& tick, const Value& keys) {
                           tick.write(apples).insert({Vec3::corner_of(keys["at"].point()), pips});
                       }});
        setup.command({"orchard.eat", "", {Parameter::integer("id", 1, 99, "", "")}, [](Tick& tick, const Value& keys) {
                           tick.write(apples).erase(keys["id"].int32());
                       }});
        setup.probe({"orchard.apples", "", {}, [](const View& view, const Value&) {
                         return Decimal(std::ssize(view.read(apples).ids()));
                     }});
    }

    void step(Tick& tick) const override {
        for (const RowId id : tick.read(apples).ids()) tick.write(apples).edit(id).at.x += Fixed::ratio(1, 4);
    }
};

constexpr std::string_view orchard_file = R"(
materials.apple = {id = 140, colour = "#ff0000", grain = 0}
orchard.pips = 5
[[viewer.tool]]
name = "eat"
key = "g"
on = "apple"
command = {do = "orchard.eat", id = "$id"}
[[viewer.hud]]
name = "voxels"
probe = {of = "orchard.apples"}
[[viewer.debug_view]]
name = "shade"
fields = ["orchard.shade"]
)";

EmbeddedFile file_of(std::string_view name, std::string_view text) {
    return {name, {reinterpret_cast<const unsigned char*>(text.data()), text.size()}};
}

class ModuleTest : public testing::Test {
protected:
    /// `more` is a second file of the module.
    void declare(std::string_view more = "") {
        const std::array files{file_of("orchard.toml", orchard_file), file_of("more.toml", more),
                               file_of("apple.vox", "no TOML")};
        systems = built_in_systems();
        systems.push_back(system_type<Orchard>()
                              .with_files(files)
                              .with(render::occupant_presenter(apples))
                              .with(hud_line("tree", [](const View&) { return "fine"; })));
    }
    Source source(const std::string& head) {
        workspace.write("orchard.toml", head + R"(
            ticks = 5
            world.size = [32, 32, 16]
            frame = [{name = "above", eye = [16, 15, 60], look_at = [16, 16, 0]}])");
        return Source::open(workspace.path("orchard.toml"), systems);
    }
    void play(std::string_view more = "", const std::string& data = "") {
        declare(more);
        viewer.resize({400, 400});
        viewer.open(source(data + R"(
            systems = ["orchard"]
            build = [{do = "orchard.grow", at = [4, 4, 0]}, {do = "orchard.grow", at = [14, 14, 0]}])"));
    }
    void run(int ticks) {
        for (int tick = 0; tick < ticks; ++tick) viewer.update(1.001 / ticks_per_second);
    }
    void click(Point point) {
        controls.button_down(Button::left, viewer.camera().project(point).value());
        controls.button_up(Button::left);
        run(1);
    }

    SystemList systems;
    Workspace workspace;
    Viewer viewer{{.session = {.run = {.threads = 1}}, .record = workspace.path("played.rtk")}};
    Controls controls{viewer};
};

TEST_F(ModuleTest, ItsDataLiesUnderTheScenariosAndItsLaterFilesOverTheEarlier) {
    play("orchard.pips = 6\nmaterials.apple.grain = 0.5", "data.Materials.APPLE.colour = '#00ff00'");
    const View view = viewer.simulation()->view();
    EXPECT_EQ(view.read(apples).find(1)->pips, 6);
    EXPECT_EQ(view.shared<Materials>()[140].colour, 0x00ff00U);
    EXPECT_EQ(view.shared<Materials>()[140].grain, Fixed::ratio(1, 2));
    EXPECT_FALSE(viewer.simulation()->config().data.has("viewer"));
}

TEST_F(ModuleTest, WhileItIsOffItHasOnlyItsData) {
    declare();
    viewer.open(source("systems = []\ndata.orchard.pips = 1"));
    EXPECT_EQ(viewer.simulation()->view().shared<Materials>()[140].name, "apple");
    EXPECT_EQ(std::ranges::count(viewer.tools(), "eat", &Tool::name), 0);
    EXPECT_THAT(viewer.status().hud, ElementsAre(Fact{"voxels", "0"}));
    EXPECT_EQ(viewer.debug_views().size(), 1U);
    EXPECT_EQ(viewer.simulation()->view().find_shared<render::Presenters>()->entries.size(), 1U);
}

TEST_F(ModuleTest, ItsToolGetsTheIdOfWhatIsClickedAndNothingElse) {
    play();
    EXPECT_THAT(viewer.status().hud, ElementsAre(Fact{"voxels", "2"}, Fact{"tree", "fine"}));
    controls.key("G");
    click({26, 26, 0});
    EXPECT_EQ(viewer.status().commands, 0);
    click({16, 16, 4});
    EXPECT_THAT(viewer.simulation()->view().read(apples).ids(), ElementsAre(1));
    viewer.finish();
    EXPECT_EQ(verify(Replay(workspace.path("played.rtk")), WorldFactory(systems), {.jobs = 1}).exit_code(),
              ExitCode::success);
}

TEST_F(ModuleTest, ItsOccupantIsInspectedAndFollowed) {
    play();
    controls.key("I");
    click({16, 16, 4});
    run(7);
    const Inspection inspection = viewer.inspection().value();
    EXPECT_EQ(inspection.title, "apple 2 of orchard.apples");
    EXPECT_EQ(inspection.outline, (Box{{16, 14, 0}, {19, 17, 3}}));
    EXPECT_THAT(inspection.facts, Contains(Fact{"pips", "5"}));
    EXPECT_THAT(inspection.facts, Contains(Fact{"made of", "apple"}));
    controls.key("G");
    click({18, 16, 4});
    EXPECT_FALSE(viewer.inspection().value().outline);
}

TEST_F(ModuleTest, ItsOccupantIsDrawnWhereItIsPicked) {
    play();
    constexpr int side = 50;
    viewer.resize({side, side});
    Camera camera = camera_at(viewer.camera().pose());
    camera.width = camera.height = side;
    Renderer renderer;
    const View view = viewer.simulation()->view();
    const Image image = renderer.render(view, camera, {.quality = Quality::draft});
    const Picker picker(view);
    int red = 0;
    int disagreeing = 0;
    for (int pixel = 0; pixel < side * side; ++pixel) {
        const bool is_red = image.rgb[3 * pixel] > 2 * image.rgb[3 * pixel + 2];
        const int row = pixel / side;
        const auto hit = picker.pick(viewer.camera().ray_through({pixel % side + 0.5, row + 0.5}));
        red += is_red ? 1 : 0;
        disagreeing += is_red != (hit && hit->occupant) ? 1 : 0;
    }
    EXPECT_GE(red, 18);
    EXPECT_EQ(disagreeing, 0);
    EXPECT_NO_THROW(renderer.render(view, camera, {.quality = Quality::draft, .look = {.view = "shade"}}));
}

TEST_F(ModuleTest, AMistakeInItsFilesIsNamedWithItsPlace) {
    const std::string tool = "[[viewer.tool]]\nname = 'bite'\n";
    const std::string eat = "command = {do = 'orchard.eat', id = 1}\n";
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"\npips = ", "not valid TOML"},
        {"[[viewer.tools]]", "did you mean \"tool\""},
        {tool + eat + "gesture = 'poke'", "unknown gesture"},
        {tool + eat + "key = '1'", "as dig has it"},
        {tool + eat + "key = 'w'", "as the viewer has it"},
        {tool + eat + "icon = [[1, 2, 3]]", "x, y pairs"},
        {tool + "command = {do = 'orchard.eta'}", "did you mean \"orchard.eat\""},
        {tool + "command = {do = 'orchard.eat', row = 1}", "unknown key row"},
        {tool + "command = {do = 'orchard.eat', id = '$id'}", "whose id it is"},
        {tool + "command = {do = 'orchard.grow', at = '$voxl'}", "did you mean \"$voxel\""},
        {"[[viewer.hud]]\nname = 'a'\nprobe = {of = 'orchard.pears'}", "orchard.pears"},
        {"[[viewer.debug_view]]\nfields = []", "\"name\" is missing"}};
    for (const auto& [text, message] : mistakes) {
        try {
            play(text);
            check_tool_commands(systems);
            ADD_FAILURE() << "no error for " << text;
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), HasSubstr(message));
            EXPECT_THAT(error.origin().to_string(), HasSubstr("more.toml:")) << text;
        }
    }
}

}  // namespace
}  // namespace retick::viewer
