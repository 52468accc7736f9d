"""What the example plays without a model: it searches, and quotes the best section."""

import json

from pywidget.testing import ModelRequest, Reply, ScriptedModel, calls, last_result, says


def quote_the_best(request: ModelRequest) -> Reply:
    best = json.loads(last_result(request).text)[0]
    return says(f"{best['text']}\n\nSee [{best['heading']}]({best['url']}).")


model = ScriptedModel(
    {
        question: [calls("search_docs", query=keywords), quote_the_best]
        for question, keywords in {
            "How do I get a deleted file back?": "restore deleted file",
            "How long are snapshots kept?": "how long snapshots kept",
        }.items()
    },
    otherwise=says("I am only a script. Set a model in pywidget.toml to ask your own questions."),
)
