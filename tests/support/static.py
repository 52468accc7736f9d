"""A build on a plain file server, under a sub-path."""

import shutil
from contextlib import contextmanager

from .http import static_host

SUB_PATH = "team/v2"


@contextmanager
def hosted(dist, root):
    """Gives the URL of the build's folder, and the folder."""
    folder = shutil.copytree(dist, root / SUB_PATH)
    with static_host(root) as url:
        yield f"{url}/{SUB_PATH}/", folder


def record_requests(context):
    """The URLs that the context's pages and their workers ask a host for, as they do."""

    def record(request):
        if not request.url.startswith("blob:"):
            urls.append(request.url)

    urls = []
    context.on("request", record)
    return urls


def ask(page, question):
    page.get_by_role("textbox", name="Type a message").fill(question)
    page.get_by_role("button", name="Send").click()
