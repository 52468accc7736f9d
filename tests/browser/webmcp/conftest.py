"""Each test runs against Chromium's own WebMCP and against the polyfill, which differ."""

import pytest
from support import chrome
from support.builds import REPOSITORY
from support.http import Response, serving
from support.site import Site
from support.widget import BUNDLES, show, take_errors, watch_errors

POLYFILL = REPOSITORY / "builder/web/node_modules/@mcp-b/webmcp-polyfill/dist/index.iife.js"

HELPERS = """<script>
    function begin() {
        window.life = new AbortController();
        window.registry = new PatchBridgeAgent.DefaultToolRegistry();
        window.ran = [];
        window.reported = [];
    }

    const recording = (name, {execute = () => "done", ...fields}) => ({
        name,
        description: `The tool ${name}.`,
        inputSchema: {type: "object"},
        execute: (args, call) => (ran.push([name, args]), execute(args, call)),
        ...fields,
    });
    const offer = (name, fields = {}, signal = life.signal) =>
        document.modelContext.registerTool(recording(name, fields), {signal});
    const register = (name, fields = {}) => registry.register(recording(name, fields));

    async function connect(options = {}, into = registry, signal = undefined) {
        const onRefreshError = cause => reported.push(cause.message);
        const adapter = await PatchBridgeAgentWebMcp.connectDocumentWebMcp(
            into, document, {onRefreshError, ...options}, signal);
        life.signal.addEventListener("abort", () => adapter.stop());
        return window.adapter = adapter;
    }

    const registered = (from = registry) =>
        from.snapshot().tools.map(tool => `${tool.name} ${tool.source}`);
    const offered = async () => (await document.modelContext.getTools()).map(tool => tool.name);

    async function callFromOutside(name, args = {}, options = undefined) {
        const tool = (await document.modelContext.getTools()).find(tool => tool.name === name);
        const input = window.polyfilled ? JSON.stringify(args) : args;
        return document.modelContext.executeTool(tool, input, options);
    }
</script>"""


@pytest.fixture(scope="session")
def site(toolkit_build):
    with serving(site := Site(toolkit_build)) as site.url:
        script = POLYFILL.read_bytes() + b"\n;window.polyfilled = true;"
        site.overrides["/polyfill.js"] = Response(200, script, {"Content-Type": "text/javascript"})
        yield site


@pytest.fixture(scope="session")
def pages(site, browser, launch_browser):
    """By implementation. They last, because starting Python is slow."""
    with launch_browser(args=[*chrome.QUIET, "--enable-features=WebMCP"]) as native:
        scripts = {"native": "", "polyfill": '<script src="/polyfill.js"></script>', "absent": ""}
        pages = {}
        for name, script in scripts.items():
            pages[name] = watch_errors((native if name == "native" else browser).new_page())
            pages[name].goto(site.page(script + BUNDLES + HELPERS))
        yield pages
        for page in pages.values():
            page.close()


@pytest.fixture(params=["native", "polyfill"])
def stage(request, pages):
    page = pages[request.param]
    page.evaluate("begin()")
    yield page
    page.evaluate("life.abort()")
    show(page, "")
    assert take_errors(page) == []


@pytest.fixture
def run(stage):
    """Runs statements in the page, where they may use the helpers above, and `await`."""
    return lambda statements: stage.evaluate(f"async () => {{ {statements} }}")


@pytest.fixture
def api(site):
    endpoint = site.endpoint()
    yield endpoint
    assert endpoint.violations == []
