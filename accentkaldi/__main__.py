import sys

from accentkaldi.cli.handover import main

sys.exit(main())
