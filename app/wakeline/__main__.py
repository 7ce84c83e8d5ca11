"""`python -m wakeline`, which is also how `torchrun` starts it."""

import sys

from wakeline.cli import main

if __name__ == "__main__":
    sys.exit(main())
