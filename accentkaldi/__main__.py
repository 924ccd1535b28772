import sys

from accentkaldi.setup.handover import main

sys.exit(main())
