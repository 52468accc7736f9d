"""Questions about a site, in the browsers that are not Chrome."""

import json
import shutil

from selenium.webdriver.support.expected_conditions import url_to_be
from selenium.webdriver.support.wait import WebDriverWait
from support.browsers import PATIENCE_SECONDS
from support.builds import REPOSITORY, build
from support.http import static_host
from support.model import Call

SECTION = "/restoring.html#one-file"
SET_MODEL = "document.querySelector('patchbridge-agent').setAttribute('model-url', arguments[0])"


def test_a_question_gets_results_without_a_model_and_sources_with_one(
    driver, shown, model, tmp_path
):
    ignored = shutil.ignore_patterns("assistant")
    project = shutil.copytree(REPOSITORY / "examples/docs_site", tmp_path / "docs", ignore=ignored)
    build(project, project / "site/assistant")

    def ask():
        shown("[part=input]").send_keys("How do I get a deleted file back?")
        shown("[part=send-button]", "Send").click()

    with static_host(project / "site") as url:
        driver.get(url)
        ask()
        shown("[part=search-results] a", "Restore a deleted file").click()
        WebDriverWait(driver, PATIENCE_SECONDS).until(url_to_be(url + SECTION))
        shown("[part=search-results] a", "Restore a deleted file")

        model.will(Call("site.search", {"query": "deleted file"}), f"[Restore it]({SECTION}).")
        driver.execute_script(SET_MODEL, model.url)
        shown("[part=panel]:has([part=status][hidden])")
        ask()
        shown("[part=sources] a", "Restore a deleted file")
    found = json.loads(model.requests[-1].json["messages"][-1]["content"])
    assert found["sections"][0]["url"] == SECTION
