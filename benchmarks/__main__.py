"""The command line of `make bench`."""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from . import features, gateway_bodies, gateway_streams, growth, table
from .harness.machine import describe_machine
from .harness.published import Published
from .harness.report import tables
from .harness.running import run_case

PARTS = {"table": table.CASES, "growth": growth.CASES, "features": features.CASES}
OWN_COMMANDS = {"gateway": gateway_streams.main, "bodies": gateway_bodies.main}


def main() -> None:
    if sys.argv[1:] and sys.argv[1] in OWN_COMMANDS:
        OWN_COMMANDS[sys.argv[1]](sys.argv[2:])
        return
    known = PARTS | {case.name: [case] for cases in PARTS.values() for case in cases}
    listing = [f"{part}: {' '.join(case.name for case in cases)}" for part, cases in PARTS.items()]
    parser = argparse.ArgumentParser(
        prog="make bench ARGS=",
        epilog="\n".join([*listing, "gateway, bodies: the gateway under load; see their --help"]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", default=["table"], help="parts or cases, from below")
    parser.add_argument("--runs", type=int, help="in place of each case's own number")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in known]:
        parser.error(f"there is no {unknown[0]!r}; use one of {', '.join(known)}")
    if given.runs is not None and given.runs < 1:
        parser.error("--runs must be at least 1")

    machine, results = describe_machine(), []
    with TemporaryDirectory(prefix="pywidget-bench-") as scratch:
        folder = Path(scratch).resolve()
        # Outside any deadline, because it may have to fetch the toolchain.
        Published(folder).plain()
        for case in (case for name in given.names for case in known[name]):
            started = time.monotonic()
            results.append(result := run_case(case, folder, given.runs or case.runs))
            seconds = time.monotonic() - started
            print(f"{case.name}, {seconds:.0f} s: {result.problem or 'done'}", file=sys.stderr)
    print(*tables(results), machine, sep="\n\n")
    sys.exit(any(result.problem for result in results))


if __name__ == "__main__":
    main()
