"""`causal-robot perceive`: the markers and blocks in one image."""

import math
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from causal_robot_py.cli.block_options import (
    BlocksFile,
    CubeSize,
    Dictionary,
    MarkerSize,
    block_set,
)
from causal_robot_py.cli.options import AsJson
from causal_robot_py.cli.output import print_result
from causal_robot_py.core.errors import InputError

if TYPE_CHECKING:
    from causal_robot_py.core.scene import Block
    from causal_robot_py.perception.markers import Marker


def command(
    image: Annotated[Path, typer.Argument(help="A photograph or a frame: PNG, JPEG and so on.")],
    camera: Annotated[
        Path | None,
        typer.Option(metavar="YAML", help="A ROS or OpenCV calibration; needed to find blocks."),
    ] = None,
    camera_pose: Annotated[
        tuple[float, float, float, float, float, float, float] | None,
        typer.Option(
            metavar="X Y Z QX QY QZ QW",
            help="The optical frame in the world. Without it, blocks are in the optical frame.",
        ),
    ] = None,
    rectified: Annotated[
        bool, typer.Option("--rectified", help="The image is rectified: use P, not K and D.")
    ] = False,
    table_height: Annotated[float, typer.Option(metavar="Z", help="In the world.")] = 0.0,
    params_file: BlocksFile = None,
    dictionary: Dictionary = None,
    block_size: CubeSize = None,
    marker_size: MarkerSize = None,
    as_json: AsJson = False,
) -> None:
    """Find the markers in an image and, with a calibration, the blocks that carry them."""
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")  # It would add a line about a torn file.
    from causal_robot_py.core.pose import Pose
    from causal_robot_py.perception.camera import read_camera
    from causal_robot_py.perception.image import read_grey
    from causal_robot_py.perception.markers import MarkerDetector

    if camera is None and (camera_pose or rectified):
        raise InputError("--camera-pose and --rectified need a calibration: add --camera YAML")
    cubes = block_set(params_file, dictionary, block_size, marker_size)
    pose = Pose(position=camera_pose[:3], orientation=camera_pose[3:]) if camera_pose else None
    grey = read_grey(image)
    markers = MarkerDetector(cubes.dictionary).detect(grey)
    blocks: tuple[Block, ...] = ()
    warnings: tuple[str, ...] = ()
    if camera is not None:
        from causal_robot_py.perception.blocks import survey_blocks

        calibration = read_camera(camera, rectified=rectified)
        calibration.check_size(grey)
        survey = survey_blocks(markers, calibration, pose, cubes, table_height)
        blocks, warnings = survey.blocks, survey.warnings

    frame = "world" if pose else "optical"
    result = {
        "markers": [_marker_fields(marker) for marker in markers if marker.whole],
        "partial_markers": [_marker_fields(marker) for marker in markers if not marker.whole],
        "blocks": [_block_fields(block) for block in blocks],
        "frame": frame,
        "warnings": warnings,
    }
    lines = [_marker_line(marker) for marker in markers] or [
        f"no marker of {cubes.dictionary} found"
    ]
    lines += [_block_line(block, frame) for block in blocks]
    print_result(result, "\n".join(lines), as_json=as_json)
    for warning in warnings:
        print("warning:", warning, file=sys.stderr)


def _marker_fields(marker: "Marker") -> dict[str, object]:
    return {"id": marker.id, "corners": marker.corners.round(2).tolist()}


def _block_fields(block: "Block") -> dict[str, object]:
    details = block.model_dump(include={"covariance", "resting", "top_visible"})
    return {"id": block.id, **block.pose.model_dump(), **details}


def _marker_line(marker: "Marker") -> str:
    x, y = marker.corners.mean(axis=0)
    return f"marker {marker.id} at pixel ({x:.0f}, {y:.0f}){'' if marker.whole else ', partial'}"


def _block_line(block: "Block", frame: str) -> str:
    place = "block {} at ({:.4f}, {:.4f}, {:.4f}) m".format(block.id, *block.pose.position)
    if frame == "optical":
        return f"{place} in the optical frame"
    if block.resting:
        return f"{place}, resting, yaw {math.degrees(block.pose.yaw):.1f} degrees"
    return f"{place}, not resting, tilted {math.degrees(block.pose.tilt):.0f} degrees"
