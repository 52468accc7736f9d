"""axe-core's verdict on what is in a page's `main`."""

from .builds import REPOSITORY

AXE = REPOSITORY / "builder/web/node_modules/axe-core/axe.min.js"


def assert_accessible(page):
    if not page.evaluate("'axe' in window"):
        script = page.add_script_tag(path=AXE)
        script.evaluate("script => script.remove()")  # Other tests share the page.
    found = page.evaluate("""async () => {
        const {violations} = await axe.run("main", {resultTypes: ["violations"]});
        return violations.flatMap(({nodes}) => nodes.map(n => `${n.html}: ${n.failureSummary}`));
    }""")
    assert found == []
