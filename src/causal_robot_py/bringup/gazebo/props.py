"""The table and the marked blocks, as models that Gazebo Classic reads too."""

import math
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import cv2

from causal_robot_py.bringup.gazebo.elements import element, save
from causal_robot_py.core.pose import Pose, Vector3
from causal_robot_py.core.scene import Block, BlockSet
from causal_robot_py.core.table import Table
from causal_robot_py.files.settings import Settings
from causal_robot_py.physics.bullet import FRICTION
from causal_robot_py.sim.appearance import cube_face, table_parts
from causal_robot_py.sim.layout import scatter_blocks

_WOOD = (0.55, 0.42, 0.28, 1)
_QUARTER = math.pi / 2
# The roll, pitch and yaw that turn a cube's top face into each of the six.
_FACES = [(0, 0, 0), (math.pi, 0, 0), *((_QUARTER, 0, side * _QUARTER) for side in range(4))]
_FACE_MESH = """\
mtllib {name}.mtl
v -{half} -{half} {half}
v {half} -{half} {half}
v {half} {half} {half}
v -{half} {half} {half}
vt 0 0
vt 1 0
vt 1 1
vt 0 1
vn 0 0 1
usemtl {name}
f 1/1/1 2/2/1 3/3/1
f 1/1/1 3/3/1 4/4/1
"""
_FACE_MATERIAL = "newmtl {name}\nKa 1 1 1\nKd 1 1 1\nKs 0 0 0\nmap_Kd {name}.png\n"


@dataclass(frozen=True)
class Prop:
    """A model's file, and where it goes in the robot's frame."""

    file: Path
    pose: Pose

    @property
    def name(self) -> str:
        """The model's name in Gazebo."""
        return self.file.stem


def write_props(settings: Settings, folder: Path) -> list[Prop]:
    """The table, then the blocks, laid out as in the embedded simulator."""
    sim = settings.sim
    blocks = scatter_blocks(sim.blocks, settings.blocks, settings.table, sim.seed)
    return [_table(settings.table, folder), *(_block(b, settings.blocks, folder) for b in blocks)]


def _table(table: Table, folder: Path) -> Prop:
    link = element("link", {"name": "table"})
    for number, (centre, size) in enumerate(table_parts(table)):
        name, shape = f"part_{number}", {"box": {"size": size}}
        pose, wood = (*centre, 0, 0, 0), {"ambient": _WOOD, "diffuse": _WOOD}
        link.append(element("visual", {"name": name}, pose=pose, geometry=shape, material=wood))
        link.append(_solid(f"{name}_solid", centre, size))
    file = _save_model(link, folder / "causal_robot_table.sdf", static=True)
    return Prop(file, Pose.upright(*table.centre, 0.0))


def _block(block: Block, block_set: BlockSet, folder: Path) -> Prop:
    name, moment = f"block_{block.id}", block.mass * block.size[0] ** 2 / 6
    face = {"mesh": {"uri": f"file://{_write_face(name, block.id, block_set, folder)}"}}
    link = element(
        "link",
        {"name": "block"},
        _solid("solid", (0, 0, 0), block.size),
        *(
            element("visual", {"name": f"face_{number}"}, pose=(0, 0, 0, *turn), geometry=face)
            for number, turn in enumerate(_FACES)
        ),
        inertial={"mass": block.mass, "inertia": dict.fromkeys(("ixx", "iyy", "izz"), moment)},
    )
    return Prop(_save_model(link, folder / f"{name}.sdf", static=False), block.pose)


def _write_face(name: str, block_id: int, block_set: BlockSet, folder: Path) -> Path:
    """A textured mesh is the one way to show a picture that both Gazebos share."""
    marker = cube_face(block_set, block_id)
    cv2.imwrite(str(folder / f"{name}.png"), cv2.cvtColor(marker, cv2.COLOR_GRAY2BGR))
    (folder / f"{name}.mtl").write_text(_FACE_MATERIAL.format(name=name))
    mesh = folder / f"{name}.obj"
    mesh.write_text(_FACE_MESH.format(name=name, half=block_set.size_of(block_id) / 2))
    return mesh


def _solid(name: str, centre: Vector3, size: Vector3) -> Element:
    return element(
        "collision",
        {"name": name},
        pose=(*centre, 0, 0, 0),
        geometry={"box": {"size": size}},
        surface={"friction": {"ode": {"mu": FRICTION, "mu2": FRICTION}}},
    )


def _save_model(link: Element, path: Path, *, static: bool) -> Path:
    model = element("model", {"name": path.stem}, link, static=int(static))
    return save(element("sdf", {"version": "1.6"}, model), path)
