"""The `pol` command."""

import signal
import sys

from . import _polc


def main() -> None:
    # Python's own handler would not run before the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_polc.main(["pol", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
