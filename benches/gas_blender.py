"""A fireball like `blast` in Blender, for benches/gas.py: Mantaflow, and then Cycles.

Its arguments, after `--`, are a folder to work in, the cells along a side, and the frames.
It takes Blender's quick settings: an adaptive domain, a step a frame, and no volume bounces.
"""

import math
import sys
from pathlib import Path
from typing import Any

import bpy

SIDE = 4
# Frames for which fuel flows in.
CHARGE = 9
SAMPLES = 8


def fluid(kind: str) -> Any:
    """Makes the newest object a part of the simulation."""
    modifier = bpy.context.object.modifiers.new("Fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


def add_charge() -> None:
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.12 * SIDE, location=(0, 0, 0.15 * SIDE))
    bpy.context.object.hide_render = True
    flow = fluid("FLOW").flow_settings
    flow.flow_type, flow.flow_behavior, flow.fuel_amount = "BOTH", "INFLOW", 1.5
    flow.use_initial_velocity, flow.velocity_normal = True, 3
    for frame, is_on in [(1, True), (CHARGE + 1, False)]:
        flow.use_inflow = is_on
        flow.keyframe_insert("use_inflow", frame=frame)


def add_box(work: Path, cells: int, frames: int) -> None:
    bpy.ops.mesh.primitive_cube_add(size=SIDE, location=(0, 0, SIDE / 2))
    box, domain = bpy.context.object, fluid("DOMAIN").domain_settings
    domain.domain_type, domain.resolution_max, domain.vorticity = "GAS", cells, 0.1
    domain.use_adaptive_domain = domain.use_collision_border_bottom = True
    domain.use_adaptive_timesteps = False
    domain.timesteps_min = domain.timesteps_max = 1
    domain.cache_directory = str(work / "cache")
    domain.cache_type, domain.cache_frame_end = "REPLAY", frames

    material = bpy.data.materials.new("Fire")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    nodes.remove(nodes["Principled BSDF"])
    volume = nodes.new("ShaderNodeVolumePrincipled")
    for name, value in {"Density": 8, "Blackbody Intensity": 1, "Temperature": 1100}.items():
        volume.inputs[name].default_value = value
    material.node_tree.links.new(volume.outputs[0], nodes["Material Output"].inputs["Volume"])
    box.data.materials.append(material)


def main() -> None:
    folder, *counts = sys.argv[sys.argv.index("--") + 1 :]
    work, (cells, frames) = Path(folder), map(int, counts)
    scene = bpy.context.scene
    scene.render.fps = 30
    for name in ["Cube", "Light"]:
        bpy.data.objects.remove(bpy.data.objects[name])
    add_charge()
    add_box(work, cells, frames)
    bpy.ops.object.light_add(type="SUN", rotation=(0.8, -0.6, 0))
    bpy.context.object.data.energy = 4

    camera = scene.camera
    camera.location, camera.rotation_euler = (0, -3 * SIDE, SIDE / 2), (math.pi / 2, 0, 0)
    camera.data.type, camera.data.ortho_scale = "ORTHO", SIDE
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = 2 * cells
    scene.cycles.samples, scene.cycles.volume_bounces = SAMPLES, 0
    scene.cycles.use_denoising = False
    for frame in range(1, frames + 1):
        scene.frame_set(frame)
        scene.render.filepath = str(work / f"blender_{frame:04}.png")
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
