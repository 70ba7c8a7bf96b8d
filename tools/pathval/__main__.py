import sys

from pathval.cli import main

sys.exit(main())
