"""Firefox and WebKit under Selenium. Run as a module, it installs what is missing."""

import shutil
import subprocess
import sys
from pathlib import Path

from selenium import webdriver

from .debian import find, install

PATIENCE_SECONDS = 90

_GECKODRIVER_FOLDER = Path(sys.prefix, "geckodriver")
_PACKAGES = {
    "firefox-esr": "firefox-esr",
    "WebKitWebDriver": "webkit2gtk-driver",
    "Xvfb": "xvfb",
    "xauth": "xauth",
    "ip": "iproute2",
}


def _geckodriver():
    return find("geckodriver") or shutil.which("geckodriver", path=_GECKODRIVER_FOLDER / "bin")


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = find("firefox-esr")
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(_geckodriver()))


def webkit():
    """It has no headless mode, and needs a display."""
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(find("WebKitWebDriver")))


if __name__ == "__main__":
    install(_PACKAGES)
    if not _geckodriver():
        if not find("micromamba"):
            sys.exit("Put geckodriver on PATH, or micromamba to fetch it from conda-forge.")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", _GECKODRIVER_FOLDER]
        subprocess.run([*create, "--channel", "conda-forge", "geckodriver"], check=True)
