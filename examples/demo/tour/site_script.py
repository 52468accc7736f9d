"""Searches the site for any question, and answers with the words of the best section."""

import json

from pywidget.protocol.messages import TextBlock
from pywidget.testing import ModelRequest, Reply, ScriptedModel, calls, last_result, says

QUESTIONS = ("How do I get a deleted file back?", "How long are snapshots kept?")


def search_or_quote(request: ModelRequest) -> Reply:
    # A question's own words come last, after what the page has added.
    if isinstance(newest := request.messages[-1].blocks[-1], TextBlock):
        return calls("site.search", query=newest.text)
    if (result := last_result(request)).status == "error":
        return says(f"I could not search the site. {result.text}")
    if not (sections := json.loads(result.text)["sections"]):
        return says("I found nothing about that on this site.")
    best = sections[0]
    heading = best["headings"].rpartition(" > ")[2]
    return says(f"{best['text']}\n\nSee [{heading}]({best['url']}).")


model = ScriptedModel(
    dict.fromkeys(QUESTIONS, ()), otherwise=search_or_quote, seconds_per_word=0.02
)
