"""The sandbox in the browsers that are not Chrome. Only the test's own servers are tried."""

import pytest
from support.files import (
    LISTEN,
    PROJECT,
    SALES,
    THE_TOTALS,
    TOTALS,
    reaching_for,
    with_only_the_policy,
)
from support.gateway import until
from support.hosting import SCRIPT
from support.http import serving
from support.model import Call
from support.site import Site
from support.widget import tag

ATTACH = """const data = new DataTransfer();
    data.items.add(new File([arguments[0]], "sales.csv"));
    const { shadowRoot } = document.querySelector("patchbridge-agent");
    const input = shadowRoot.querySelector("[type=file]");
    input.files = data.files;
    input.dispatchEvent(new Event("change"));"""


@pytest.fixture
def files_build(build_once):
    return build_once("spreadsheets", PROJECT)


@pytest.fixture
def run(shown, model):
    def run(*cells):
        answer = f"Answer {len(model.requests)}."
        model.will([Call("run_python", {"code": code}) for code in cells], answer)
        shown("[part=input]").send_keys("Go")
        shown("[part=send-button]", "Send").click()
        shown("[part~=assistant-message]:not([part~=streaming-message])", answer)
        shown("[part=panel]:has([part=status][hidden])")
        return [each["content"] for each in model.requests[-1].json["messages"][-len(cells) :]]

    return run


def test_the_browser_lets_the_code_reach_nothing(driver, run, model, files_build, tmp_path):
    # WebKit lets a frame that has no origin make caches, which neither the page nor a later
    # sandbox may see. A real build's worker removes `caches` as well.
    left = [] if driver.name == "firefox" else ["caches"]
    dist = with_only_the_policy(files_build, tmp_path / "dist")
    with serving(site := Site(dist)) as site.url, serving(cdn := Site(dist)) as cdn.url:
        cdn.headers = {"Access-Control-Allow-Origin": "*"}
        for script in (SCRIPT, SCRIPT.replace('"/ai', f'"{cdn.url}/ai')):
            driver.get(site.page(script + tag(model_url=model.url)))
            driver.execute_script(LISTEN)
            driver.execute_script("return caches.open('site').then(() => null)")
            [usable] = run(reaching_for(f"{site.url}/", f"{cdn.url}/"))
            assert usable.endswith(repr(f"null {left}"))
            # The agent's worker writes its own a moment after it has started.
            caches = set(driver.execute_script("return caches.keys()")) - {"pywidget-start-v1"}
            assert caches == {"site"}
            assert driver.execute_script("return heard") == []
    assert [path for path in site.paths + cdn.paths if "reached" in path] == []


def test_under_a_policy_files_outlast_a_stop_and_no_report_has_the_codes_words(
    driver, shown, run, model, files_build
):
    reports = []
    with serving(site := Site(files_build)) as site.url, serving(other := Site(None)) as other.url:
        policy = (
            "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
            f"worker-src 'self' blob:; connect-src 'self' {model.url.removesuffix('/v1')}; "
            "report-uri /violation"
        )
        site.headers = {"Content-Security-Policy": policy, "X-Frame-Options": "DENY"}
        site.overrides["/violation"] = lambda request: reports.append(request.body.decode())
        driver.get(site.page(SCRIPT + tag(model_url=model.url), headers=site.headers))
        shown("[part=input]")
        driver.execute_script(ATTACH, SALES)
        shown("[part=file] summary")
        driver.refresh()
        shown("[part=input]")
        shown("[part=file] summary")
        numpy = "import numpy\nint(numpy.arange(4).sum())"
        totals, computed, reached = run(
            TOTALS, numpy, reaching_for(f"{site.url}/", f"{other.url}/")
        )
        assert (totals, computed, reached.endswith("'null []'")) == (THE_TOTALS, "6", True)

        model.will(Call("run_python", {"code": "while True: pass"}))
        shown("[part=input]").send_keys("Loop")
        shown("[part=send-button]").click()
        shown(".toolRunning")
        shown("[part=send-button]", "Stop").click()
        shown("[part=panel]:has([part=status][hidden])")
        assert run(TOTALS)[0].endswith(f"are gone.]\n{THE_TOTALS}")

        driver.execute_script("fetch(arguments[0]).catch(() => {})", f"{other.url}/last")
        until(lambda: any(other.url in each for each in reports))
    assert [each for each in reports + site.paths + other.paths if "reached" in each] == []
