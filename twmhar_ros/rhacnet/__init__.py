"""The network, its loss and its weights."""

import os

# ONNX Runtime would otherwise keep a device id and report its use to Microsoft. It reads this
# when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
