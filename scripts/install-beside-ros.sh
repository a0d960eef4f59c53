#!/usr/bin/env bash
# Builds the suite on top of the sourced ROS 2 (Humble or Jazzy), all inside one new workspace.
# Usage: scripts/install-beside-ros.sh [WORKSPACE]
set -euo pipefail

repository=$(cd "$(dirname "$0")/.." && pwd)
workspace=$(realpath -m "${1:-$HOME/causal_robot_ws}")
python=$workspace/venv/bin/python

fail() {
    echo "install-beside-ros: $*" >&2
    exit 2
}

case ${ROS_DISTRO:-} in
    humble | jazzy) ;;
    *) fail "source /opt/ros/humble/setup.bash or /opt/ros/jazzy/setup.bash first" ;;
esac
[ -z "${VIRTUAL_ENV:-}${CONDA_PREFIX:-}" ] || fail "leave your Python environment first"
python3 -c 'import ensurepip' 2>/dev/null || fail "run: sudo apt install python3-venv"
if command -v rosdep >/dev/null && ! rosdep check --from-paths "$repository" --ignore-src; then
    fail "run: rosdep install --from-paths $repository --ignore-src"
fi

python3 -m venv --system-site-packages "$workspace/venv"
touch "$workspace/venv/COLCON_IGNORE"
# ROS's compiled modules were built against NumPy 1, and OpenCV 4.12 needs NumPy 2.
"$python" -m pip install --requirement "$repository/requirements.txt" \
    numpy==1.26.4 opencv-contrib-python-headless==4.11.0.86 colcon-cmake colcon-ros colcon-bash

cd "$workspace"
"$python" -m colcon build --paths "$repository" --cmake-args "-DPython3_EXECUTABLE=$python"

# `ros2 launch` runs on the system's Python, and the launch files import the library.
packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
printf 'source %q\nexport PYTHONPATH=%q:$PYTHONPATH\n' "$workspace/install/setup.bash" "$packages" \
    >setup.bash
echo "Done. In each new shell: source $workspace/setup.bash"
