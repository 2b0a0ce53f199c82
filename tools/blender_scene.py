"""Opens an exported .glb in Blender with Retick's sky, and the smoke and fire of a .vdb of the same tick.

    blender --python tools/blender_scene.py -- F.glb [F.vdb] [--render F.png]
"""

import argparse
import importlib
import sys
from pathlib import Path
from typing import Any

import bpy  # type: ignore
from mathutils import Vector  # type: ignore

# Blender 3.4's importer uses a name that Debian 12's NumPy lacks.
vars(importlib.import_module("numpy")).setdefault("bool", bool)

TICKS_PER_SECOND = 60
BACKDROP_WIDTHS = 12  # Its radius, in widths of the world.
BACKDROP_AT_EDGE = 0.002  # Its opacity there.
MIST_COLOURS = {"smoke": (0.34, 0.33, 0.32), "steam": (0.9, 0.9, 0.9), "vapour": (0.9, 0.9, 0.9)}


def add_sky(scene: Any) -> None:
    """glTF has no sky, so its colours come as extras. The eye sees a gradient, and surfaces get an even light."""
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    nodes, link = scene.world.node_tree.nodes, scene.world.node_tree.links.new
    height, gradient = nodes.new("ShaderNodeSeparateXYZ"), nodes.new("ShaderNodeValToRGB")
    link(nodes.new("ShaderNodeTexCoord").outputs["Generated"], height.inputs[0])
    link(height.outputs["Z"], gradient.inputs[0])
    for stop, name in zip(gradient.color_ramp.elements, ("horizon", "zenith")):
        stop.color = (*scene[name], 1)
    choice = nodes.new("ShaderNodeMixRGB")
    link(nodes.new("ShaderNodeLightPath").outputs["Is Diffuse Ray"], choice.inputs[0])
    link(gradient.outputs[0], choice.inputs[1])
    choice.inputs[2].default_value = (*scene["skylight"], 1)
    link(choice.outputs[0], nodes["Background"].inputs["Color"])


def add_backdrop(scene: Any) -> None:
    """The ground around the world, which melts into the horizon as it does in frames."""
    floor = scene.objects["floor"]
    middle = floor.matrix_world @ (sum(map(Vector, floor.bound_box), Vector()) / 8)
    width = max(floor.dimensions)
    # It lies just under the world's own floor, and its own coordinates run from -1 to 1.
    bpy.ops.mesh.primitive_plane_add(location=middle - Vector((0, 0, width / 2000)))
    ground = bpy.context.object
    ground.name = "backdrop"
    ground.scale = (BACKDROP_WIDTHS * width,) * 3
    material = bpy.data.materials.new("backdrop")
    material.use_nodes = True
    material.blend_method = "BLEND"
    ground.data.materials.append(material)
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    place, square, presence = (nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "VectorMath", "Math"))
    square.operation, presence.operation = "DOT_PRODUCT", "POWER"
    for factor in square.inputs[:2]:
        link(place.outputs["Object"], factor)
    presence.inputs[0].default_value = BACKDROP_AT_EDGE
    link(square.outputs["Value"], presence.inputs[1])
    surface = nodes["Principled BSDF"]
    surface.inputs["Base Color"].default_value = (*scene["backdrop"], 1)
    surface.inputs["Roughness"].default_value = 1
    link(presence.outputs[0], surface.inputs["Alpha"])


def leave_firelight_to_lamps() -> None:
    """The file has the flames' light as lamps. Sampling each flame too would leave few samples for the sun."""
    for material in bpy.data.materials:
        if material.name.split(".")[0] != "flame":
            continue
        if hasattr(material.cycles, "emission_sampling"):
            material.cycles.emission_sampling = "NONE"
        else:  # before Blender 3.5
            material.cycles.sample_as_light = False


def set_tone_curve(scene: Any) -> None:
    """The extras sample the curve of Retick's frames: see docs/exports.md."""
    view = scene.view_settings
    view.view_transform = "Standard"
    view.use_curve_mapping = True
    view.curve_mapping.white_level = (4, 4, 4)
    points = view.curve_mapping.curves[3].points
    for step, byte in list(enumerate(scene["tone"]))[1:-1]:
        points.new((step / 16) ** 2, ((byte / 255 + 0.055) / 1.055) ** 2.4)
    view.curve_mapping.update()


def add_mists(scene: Any, path: Path) -> None:
    """One object for each, as the grids differ in the size of their cells. The .glb has the flames and the water."""
    for name, colour in MIST_COLOURS.items():
        volume = bpy.data.volumes.new(name)
        volume.filepath = str(path.resolve())
        if not volume.grids.load():
            sys.exit(f"{path}: {volume.grids.error_message}")
        if name not in volume.grids:
            bpy.data.volumes.remove(volume)
            continue
        material = bpy.data.materials.new(name)
        material.use_nodes = True
        nodes = material.node_tree.nodes
        nodes.remove(nodes["Principled BSDF"])
        fog = nodes.new("ShaderNodeVolumePrincipled")
        fog.inputs["Color"].default_value = (*colour, 1)
        fog.inputs["Density Attribute"].default_value = name
        material.node_tree.links.new(fog.outputs[0], nodes["Material Output"].inputs["Volume"])
        volume.materials.append(material)
        volume.render.space = "WORLD"
        scene.collection.objects.link(bpy.data.objects.new(name, volume))


def open_export(glb: Path, vdb: Path | None) -> Any:
    """Replaces the scene, and returns it. Frame 0 is the first tick, and each frame is a tick."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = TICKS_PER_SECOND
    bpy.ops.import_scene.gltf(filepath=str(glb), import_shading="NORMALS")
    scene.frame_start = scene.frame_current = 0
    scene.frame_end = round(max((action.frame_range[1] for action in bpy.data.actions), default=0))
    scene.camera = next(thing for thing in scene.objects if thing.type == "CAMERA")
    scene.render.engine = "CYCLES"
    add_sky(scene)
    add_backdrop(scene)
    leave_firelight_to_lamps()
    set_tone_curve(scene)
    if vdb is not None:
        add_mists(scene, vdb)
    return scene


def main() -> None:
    parser = argparse.ArgumentParser(prog="blender --python blender_scene.py --", description=__doc__.splitlines()[0])
    parser.add_argument("glb", type=Path)
    parser.add_argument("vdb", type=Path, nargs="?")
    parser.add_argument("--render", type=Path, metavar="F.png", help="render the first frame in Cycles")
    parser.add_argument("--size", type=int, nargs=2, default=(640, 360), metavar=("W", "H"))
    parser.add_argument("--samples", type=int, default=64)
    arguments = parser.parse_args(sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else [])
    scene = open_export(arguments.glb, arguments.vdb)
    scene.render.resolution_x, scene.render.resolution_y = arguments.size
    scene.cycles.samples = arguments.samples
    if arguments.render:
        scene.cycles.use_denoising = False  # Debian's Blender has no denoiser
        scene.render.filepath = str(arguments.render.resolve())
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
