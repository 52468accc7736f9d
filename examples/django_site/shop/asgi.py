"""The gateway at /ai, and Django for everything else."""

import os

from django.core.asgi import get_asgi_application
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from pywidget.gateway import create_app
from pywidget.gateway.django import session_user

from .script import model as script

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
django_app = get_asgi_application()

from .tools import cancel_order, my_orders  # noqa: E402 (models need Django to be set up)

gateway = create_app(
    user=session_user,
    instructions="You help people with their orders.",
    tools=[my_orders, cancel_order],
    script=script,
    assets="dist/assets",
)
admin_files = StaticFiles(packages=[("django.contrib.admin", "static")])
application = Starlette(
    routes=[Mount("/ai", gateway), Mount("/static", admin_files), Mount("", django_app)],
    lifespan=gateway.lifespan,
)
