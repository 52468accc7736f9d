import pytest
from support.http import serving
from support.site import Site


@pytest.fixture
def site(toolkit_build):
    """With Python tools, so that both workers have to start."""
    with serving(site := Site(toolkit_build)) as site.url:
        yield site
