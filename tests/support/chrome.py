"""Finds Chrome for the tests. Run as a script, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from platform import freedesktop_os_release

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    # Nothing but the tests' own servers can be reached. Names under .test lead to them.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",  # noqa: E501
]


def find():
    """None means the one that Playwright installs."""
    return os.environ.get("CHROME") or next(filter(None, map(shutil.which, NAMES)), None)


def install():
    # Debian's package needs no download from outside its own mirrors. Ubuntu's is only a snap.
    if shutil.which("apt-get") and os.geteuid() == 0 and freedesktop_os_release()["ID"] == "debian":
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        subprocess.run(["apt-get", "install", "-qq", "--yes", "chromium"], check=False)
    if not find():
        playwright = [sys.executable, "-m", "playwright"]
        subprocess.run([*playwright, "install", "--with-deps", "chromium"], check=True)


if __name__ == "__main__" and not find():
    install()
