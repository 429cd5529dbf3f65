"""The `gsmax` command. Under `torchrun`, its processes train together."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would wait until the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = ["gsmax", *sys.argv[1:]]
    # A job's script may set these for its other programs, so only `train` heeds them.
    if (
        "train" not in arguments
        or "RANK" not in os.environ
        or os.environ.get("WORLD_SIZE", "1") == "1"
    ):
        return int(not _native.command(arguments, None))
    from ._team import joined

    with joined() as team:
        return int(not _native.command(arguments, team))


if __name__ == "__main__":
    sys.exit(main())
