"""For path.sh: print the bin folder of a complete environment, which is installed if need be."""

import sys

from accentkaldi.errors import UserError
from accentkaldi.setup.environment import programs

try:
    print(programs())
except UserError as error:
    sys.exit(f"accentkaldi: error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
