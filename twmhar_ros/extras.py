"""The libraries that only some jobs need, and how to get each."""

# From a module to the extra of pyproject.toml that installs it.
EXTRAS = {
    "matplotlib": "pictures",
    "torch": "train",
    "onnx": "train",
    "onnxscript": "train",
    "tensorboardX": "train",
    "ezc3d": "mocap",
    "natnet": "mocap",
    "psutil": "bench",
    "skradar": "bench",
    "xwr": "bench",
}


def explained(error: ImportError) -> str:
    """The error, and the command that mends it if an extra is missing."""
    library = (error.name or "").partition(".")[0]
    if isinstance(error, ModuleNotFoundError) and library in EXTRAS:
        return (
            f"this needs {library}, which is not installed. "
            f"Run `pip install 'twmhar_ros[{EXTRAS[library]}]'`"
        )
    return str(error)
