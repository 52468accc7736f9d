import os

import pytest
from support import chrome

from pywidget.models import APIS


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    """Unlike all other tests, these may reach a host of the user's choice."""
    arguments = [flag for flag in chrome.QUIET if not flag.startswith("--host-resolver-rules")]
    return browser_type_launch_args | {"args": arguments}


@pytest.fixture(params=[os.environ["MODEL_API"]] if os.environ.get("MODEL_API") else APIS)
def live(request):
    """The variables that name the model. Without MODEL_API, each API has its turn."""
    if not os.environ.get("BASE_URL"):
        pytest.fail("Set BASE_URL to a model's API, and MODEL to its name.")
    return {
        "BASE_URL": os.environ["BASE_URL"],
        "MODEL": os.environ.get("MODEL", "default"),
        "API_KEY": os.environ.get("API_KEY", ""),
        "MODEL_API": request.param,
    }
