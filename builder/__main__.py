"""Starts the `pywidget` command."""

import gc
import io
import os
import sys


def main() -> None:
    # Otherwise no file with an accent in its name can be opened, and only a new process can switch.
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    _mend_streams()
    # Importing makes many objects and no garbage, so the default threshold only slows the start.
    gc.set_threshold(200_000)
    from . import cli  # noqa: PLC0415

    cli.main(prog_name="pywidget")


def _mend_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # In this order each gets its own descriptor, which a socket would otherwise take.
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, stream := open(os.devnull, mode))  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
        if mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


if __name__ == "__main__":
    main()
