"""Runs a command on a real terminal, relays stdin and stdout to it, and exits as the command does."""

import os
import pty
import sys


def main(command: list[str]) -> int:
    return os.waitstatus_to_exitcode(pty.spawn(command))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
