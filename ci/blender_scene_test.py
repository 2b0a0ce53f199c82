"""Runs inside Blender: see ci/blender. RETICK names the program."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import bpy
from mathutils import Vector

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent.parent / "tools"))
import blender_scene  # noqa: E402

SCENARIO = """
ticks = 120
systems = ["water", "bodies", "fire"]
world = {size = [64, 48, 48], voxel = 0.1}
build = [{do = "fill", box = [[0, 0, 0], [63, 47, 3]], material = "stone"},
         {do = "fill", box = [[4, 4, 1], [23, 19, 3]], material = "air"},
         {do = "pour", box = [[4, 4, 1], [23, 19, 2]]},
         {do = "fill", box = [[40, 32, 4], [47, 39, 7]], material = "planks"},
         {do = "ignite", box = [[40, 32, 7], [47, 39, 7]]},
         {do = "body", box = [[50, 8, 24], [55, 11, 25]], material = "rubber"}]
frame = [{name = "view", ticks = [0], eye = [32, -40, 30], look_at = [32, 24, 4]}]
"""


def bounds(thing):
    bpy.context.view_layer.update()
    corners = [thing.matrix_world @ Vector(corner) for corner in thing.bound_box]
    return [pick(corner[axis] for corner in corners) for pick in (min, max) for axis in range(3)]


class Exports(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "a.toml").write_text(SCENARIO)

    def export(self, name, *ticks):
        subprocess.run([os.environ["RETICK"], "export", "a.toml", *ticks, "--out", name], cwd=self.folder, check=True)
        return self.folder / name

    def assert_near(self, actual, expected, delta):
        for got, wanted in zip(actual, expected, strict=True):
            self.assertAlmostEqual(got, wanted, delta=delta, msg=f"{actual} against {expected}")

    def test_one_tick_has_its_body_water_and_smoke_in_place(self):
        scene = blender_scene.open_export(self.export("a.glb", "--tick", "120"), self.export("a.vdb", "--tick", "120"))
        self.assert_near(bounds(scene.objects["terrain"])[:5], [0, 0, 0, 6.4, 4.8], 1e-4)
        self.assert_near(bounds(scene.objects["water"]), [0.4, 0.4, 0.3, 2.4, 2.0, 0.3], 0.005)
        backdrop = bounds(scene.objects["backdrop"])
        self.assert_near([backdrop[0] + backdrop[3], backdrop[1] + backdrop[4], backdrop[5]], [6.4, 4.8, 0], 0.01)
        body = bounds(scene.objects["thing 1"])
        self.assert_near(body[:2] + body[3:5], [5.0, 0.8, 5.6, 1.2], 0.1)
        smoke = bounds(scene.objects["smoke"])
        self.assertTrue(smoke[0] < 4.4 < smoke[3] and smoke[1] < 3.6 < smoke[4] and smoke[5] > 1.2, smoke)
        self.assert_near(scene.camera.location, [3.2, -4, 3], 1e-4)
        self.assert_near(scene.camera.matrix_world.col[2].xyz, Vector((0, -64, 26)).normalized(), 1e-4)

    def test_blender_reads_the_fog_grids(self):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.object.volume_import(filepath=str(self.export("a.vdb", "--tick", "120")))
        grids = bpy.context.object.data.grids
        self.assertTrue(grids.load())
        for name in ("water", "smoke", "fire"):
            self.assertTrue(grids[name].load())
            self.assertEqual(grids[name].data_type, "FLOAT")
        self.assert_near(grids["water"].matrix_object @ Vector((0, 0, 0)), [0.05] * 3, 1e-6)

    def test_a_falling_body_follows_gravity(self):
        scene = blender_scene.open_export(self.export("a.glb", "--ticks", "0:30:2"), None)
        self.assertEqual(scene.frame_end, 30)
        for tick in (0, 10, 30):
            scene.frame_set(tick)
            self.assert_near(scene.objects["thing 1"].location, [5.3, 1, 2.5 - 9.81 / 2 * (tick / 60) ** 2], 0.045)


if __name__ == "__main__":
    sys.exit(not unittest.main(argv=["blender"], exit=False).result.wasSuccessful())
