"""Sees people through walls with a MIMO radar. `twmhar_ros.pipeline` is the place to start."""

import pkgutil

# When this folder is first on the path, it must not hide the generated `msg` module.
__path__ = pkgutil.extend_path(__path__, __name__)
