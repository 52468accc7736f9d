"""Starts the `pywidget` command."""

import gc


def main() -> None:
    # Importing makes many objects and no garbage, so the default threshold only slows the start.
    gc.set_threshold(200_000)
    from . import cli  # noqa: PLC0415

    cli.main(prog_name="pywidget")


if __name__ == "__main__":
    main()
