import sys

from accentkaldi.cli.main import main

sys.exit(main())
