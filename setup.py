"""For pip. The package's version and description stand once, in package.xml."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import setup

manifest = ElementTree.parse("package.xml")
name = manifest.findtext("name")

setup(
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    license_expression=manifest.findtext("license"),
    # With the environment on AMENT_PREFIX_PATH, $(find twmhar_ros) then finds these.
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{name}"]),
        (f"share/{name}", ["package.xml"]),
        *(
            (f"share/{name}/{folder}", sorted(map(str, Path(folder).iterdir())))
            for folder in ("config", "urdf")
        ),
    ],
)
