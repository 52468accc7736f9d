import os

import pytest

from pywidget.models import APIS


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
