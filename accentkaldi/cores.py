"""How many cores this process may use."""

import os

# macOS cannot confine a process to some of them.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
