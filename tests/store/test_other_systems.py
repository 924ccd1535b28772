import subprocess
import sys

AS_ON_WINDOWS = """
import os, sys
del os.sched_getaffinity
sys.modules["fcntl"] = None
import accentkaldi, accentkaldi.store.migration
print(len(accentkaldi.open_run(sys.argv[1]).speakers))
"""


def test_a_run_opens_without_what_only_linux_has(demo_run):
    assert subprocess.check_output([sys.executable, "-c", AS_ON_WINDOWS, demo_run]) == b"32\n"
