"""Starts the `pywidget` command."""

import gc
import io
import os
import sys


def main() -> None:
    # With ASCII, no file name with an accent can be opened. Only a new process can use UTF-8.
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    _prepare_streams()
    # Importing makes many objects and no garbage, so the default threshold only slows the start.
    gc.set_threshold(200_000)
    from . import cli  # noqa: PLC0415

    cli.main(prog_name="pywidget")


def _prepare_streams() -> None:
    """Replaces a closed stream with /dev/null, and lets output hold any character."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # Opened in this order, they get descriptors 0, 1 and 2 before a socket can take one.
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, stream := open(os.devnull, mode))  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
        if mode == "w" and isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its old code page, which lacks most characters.
            is_utf8 = os.name == "nt" and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if is_utf8 else None, errors="backslashreplace")


if __name__ == "__main__":
    main()
