"""`python -m swlib` is the `swlib` command."""

import sys

from swlib.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
