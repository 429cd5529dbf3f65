"""The entry of `python3 scripts/scoreboard`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Python puts a folder that it runs on the path, but a package is imported from its parent.
    sys.path[0] = str(Path(__file__).resolve().parent.parent)
    from scoreboard.cli import main

    main()
