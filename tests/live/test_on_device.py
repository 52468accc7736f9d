"""A real model in the browser itself: `GGUF=FILE_OR_URL make test-live`."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.builds import REPOSITORY, build
from support.http import static_host
from support.widget import Widget

MINUTES = 60_000


@pytest.mark.timeout(1200)
def test_a_real_model_on_the_device_answers_from_the_site(page, tmp_path):
    if not (gguf := os.environ.get("GGUF")):
        pytest.fail("Set GGUF to the file or the URL of a small chat model.")
    gguf = json.dumps(gguf if "://" in gguf else str(Path(gguf).resolve()))
    site = shutil.copytree(REPOSITORY / "examples/docs_site/site", tmp_path / "site")
    model = f"[model]\ngguf = {gguf}\ntemperature = 0\nmax_output_tokens = 80\n"
    (tmp_path / "pywidget.toml").write_text(f'page = false\n[search]\nsite = "site"\n{model}')
    build(tmp_path, site / "assistant")
    with static_host(site) as url:
        page.goto(f"{url}/index.html")
        (widget := Widget(page)).ask("Which command restores a deleted file?")
        offer = widget.part("device-model")
        offer.get_by_role("button", name="Download").click()
        expect(offer).to_contain_text("runs on this device", timeout=10 * MINUTES)
        answer = widget.root.locator("[part~=text-block][part~=assistant-message]")
        expect(answer).to_contain_text("tidemark restore", ignore_case=True, timeout=5 * MINUTES)
        print(f"\nThe model answered: {answer.inner_text()}")
