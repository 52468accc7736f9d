"""What plays until a real model is set. The steps are fixed; the facts come from the API."""

import json

from pywidget.testing import ModelRequest, Reply, ScriptedModel, Step, calls, last_result, says


def list_overdue(request: ModelRequest) -> Reply:
    if (result := last_result(request)).status == "error":
        return says(f"I could not look that up. {result.text}")
    lines = [
        f"- Invoice {each['id']}: **{each['euros']} euros**, due on {each['due']}"
        for each in json.loads(result.text)
    ]
    return says("\n".join(lines) or "No invoice is overdue.")


def report(success: str) -> Step:
    def reply(request: ModelRequest) -> Reply:
        result = last_result(request)
        return says(f"That was not done. {result.text}" if result.status == "error" else success)

    return reply


model = ScriptedModel(
    {
        "Which invoices are overdue?": [
            calls("api.list_invoices", only_overdue=True),
            list_overdue,
        ],
        "Move Mill Bakery to the pro plan": [
            calls("api.update_customer", id=16, body={"plan": "pro"}),
            report("Mill Bakery is on the pro plan."),
        ],
        "Delete Old Kiosk": [calls("api.delete_customer", id=17), report("Old Kiosk is deleted.")],
        "Refund all of invoice 51": [
            calls("api.refund_invoice", id=51, euros=2400),
            report("Invoice 51 is refunded."),
        ],
        "Import the attached customers.csv": [
            calls("api.import_customers", body={"file": {"attached_file": "customers.csv"}}),
            report("They are in the list of customers."),
        ],
    },
    otherwise=says("I am only a script. Name a model in .env to ask your own questions."),
)
