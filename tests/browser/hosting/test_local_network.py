"""A public page whose model runs on the visitor's own machine."""

from urllib.parse import urlsplit

from playwright.sync_api import expect
from support.http import serving
from support.site import Site
from support.widget import BUNDLES, Widget, tag


def test_the_missing_permission_is_named_and_granting_it_is_enough(
    browser_type, browser_type_launch_args, plain_build, model
):
    model.will("Hello")
    with serving(site := Site(plain_build)) as url:
        address = urlsplit(url)
        site.url = f"http://public.test:{address.port}"
        as_public_https = [
            f"--ip-address-space-overrides={address.netloc}=public",
            f"--unsafely-treat-insecure-origin-as-secure={site.url}",
        ]
        launch = browser_type_launch_args | {
            "args": browser_type_launch_args["args"] + as_public_https
        }
        with browser_type.launch(**launch) as browser:
            page = browser.new_page()
            page.goto(site.page(BUNDLES + tag(model_url=model.url, model="small")))
            widget = Widget(page).until_idle()
            widget.ask("Hi")
            expect(widget.part("error")).to_contain_text("permission for local network access")
            page.context.grant_permissions(["local-network-access"])
            widget.until_turn_ends(widget.button("Try again").click)
            expect(widget.texts).to_have_text(["Hi", "Hello"])
