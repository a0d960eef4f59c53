from setuptools import setup

NAME = "grid_inspector"

setup(
    name=NAME,
    version="0.1.0",
    packages=[NAME],
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/config", ["config/site.yaml"]),
        (f"share/{NAME}/launch", ["launch/inspect.launch.py"]),
    ],
    entry_points={"console_scripts": [f"mission = {NAME}.mission:main"]},
)
