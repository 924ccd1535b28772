"""The only code that runs a speech model."""

import os

# Unless this is set before it loads, ONNX Runtime reports on its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
