"""What every request has to pass, and the settings that a gateway refuses to start with."""

import json

import pytest
from starlette.exceptions import HTTPException
from support.gateway import context, question, refused
from support.widget import message

from pywidget.errors import ConfigError
from pywidget.gateway import StdioServer

TAG = "X-Agent-User"
OTHER = "https://other.test"
PUBLIC = {"public": True, "origins": [OTHER], "instructions": "Be kind."}
ROUTES = [
    ("GET", "/tools"),
    ("POST", "/tools/call"),
    ("POST", "/tools/result"),
    ("POST", "/model/stream"),
    ("GET", "/conversations"),
    ("POST", "/conversations"),
    *((method, "/conversations/x") for method in ("GET", "PUT", "DELETE")),
    *((method, "/records/x") for method in ("GET", "POST")),
    *((method, "/records/x/blobs/y") for method in ("GET", "PUT")),
]


def test_nobody_gets_in_without_logging_in(client):
    nobody = client.as_user(None)
    assert {refused(nobody.request(*route)) for route in ROUTES} == {(401, "AUTH_REQUIRED")}


@pytest.mark.parametrize(
    ("outcome", "status"),
    [(" ", 401), (HTTPException(401), 401), (object(), 500), (OSError("hush"), 500)],
)
def test_a_user_function_that_gives_no_user_lets_nobody_in(start, outcome, status):
    async def user(request):
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    response = start(user=user).get("/tools")
    assert (refused(response)[0], "hush" in response.text) == (status, False)


def test_a_tab_of_the_previous_user_is_refused_before_any_effect(client, start):
    [tag] = {client.request(*route).headers[TAG] for route in ROUTES}
    assert start().get("/tools", headers={TAG: tag}).status_code == 200
    successor = client.as_user("b")
    responses = [successor.request(*route, headers={TAG: tag}) for route in ROUTES]
    assert set(map(refused, responses)) == {(409, "USER_CHANGED")}
    assert responses[0].headers[TAG] == successor.get("/tools").headers[TAG] != tag
    assert successor.titles() == []


def test_only_own_pages_and_listed_origins_are_served(start):
    client = start(origins=["https://Listed.test:443/"])
    for headers in [
        {"Origin": OTHER},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": client.url, "Sec-Fetch-Site": "cross-site"},
    ]:
        assert refused(client.post("/conversations", headers=headers)) == (403, "ORIGIN_FORBIDDEN")
    assert client.titles() == []
    for headers in [
        {"Origin": client.url},
        {"Origin": "https://behind-a-proxy.test", "Sec-Fetch-Site": "same-origin"},
        {"Origin": "https://listed.test", "Sec-Fetch-Site": "cross-site"},
    ]:
        assert (response := client.post("/conversations", headers=headers)).status_code == 200
    assert response.headers["access-control-allow-origin"] == "https://listed.test"
    assert TAG in response.headers["access-control-expose-headers"]


def test_an_unlisted_page_can_read_its_refusal_and_nothing_else(client):
    page = client.as_user("a", Origin=OTHER)
    preflight = page.options("/conversations", headers={"Access-Control-Request-Method": "POST"})
    assert (preflight.status_code, preflight.headers["access-control-max-age"]) == (200, "0")
    for response in (page.request(*route) for route in ROUTES):
        assert refused(response) == (403, "ORIGIN_FORBIDDEN")
        assert response.headers["access-control-allow-origin"] == OTHER
        assert (OTHER in response.text, TAG in response.headers) == (True, False)
    assert client.titles() == []
    # Its host is the gateway's own, so an old browser's request passes the check.
    lookalike = client.get("/tools", headers={"Origin": client.url.replace("http", "https")})
    assert "access-control-allow-origin" not in lookalike.headers


def test_a_malformed_request_is_told_where_it_is_wrong(client, model):
    twice = message("user", "Hi")
    for body, words in [
        ("{", "Expecting"),
        (b"\xff", "utf-8"),
        ("[" * 100_001, "128 levels"),
        ("", "request is missing"),
        (question() | {"user": "b"}, "user is not a known key"),
        (question(message("user", {"type": "reasoning", "text": ""})), "messages[0] has a reas"),
        (question(twice, twice), "more than once"),
        (question(maxTokens=0), "maxTokens"),
        ({"request": question()["request"] | {"messages": []}}, "no messages"),
    ]:
        content = json.dumps(body) if isinstance(body, dict) else body
        headers = {"Content-Type": "application/json"}
        response = client.post("/model/stream", content=content, headers=headers)
        assert refused(response) == (400, "INVALID_ARGUMENT")
        assert words in response.text
    assert model.requests == []


def test_a_wrong_route_method_or_type_gets_the_envelope(client):
    assert refused(client.get("/model/config"))[0] == 404
    assert client.put("/tools").headers["allow"] == "GET"
    assert refused(client.post("/conversations", content="{}")) == (415, "INVALID_ARGUMENT")


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_size(start):
    client = start({"max_body_bytes": 100})
    for content in (b" " * 101, iter([b" " * 60] * 2)):
        assert refused(client.post("/conversations", content=content)) == (413, "REQUEST_TOO_LARGE")


def test_the_widgets_largest_message_fits(client):
    source = {"type": "base64", "mediaType": "image/png", "data": "A" * (8 * 2**20 * 4 // 3)}
    images = context() | {"messages": [message("user", *[{"type": "image", "source": source}] * 4)]}
    assert client.put(client.create(), json={"revision": 0, "context": images}).status_code == 200


def test_one_users_flood_of_requests_does_not_stop_another(start):
    client = start({"max_requests_per_minute": 2})
    *served, third = (client.get("/tools") for _ in range(3))
    assert [each.status_code for each in served] == [200, 200]
    assert (refused(third), "retry-after" in third.headers) == ((429, "RATE_LIMITED"), True)
    assert client.as_user("b").get("/tools").status_code == 200


def test_public_mode_serves_only_the_model_and_only_to_pages(start, model):
    stranger = start(**PUBLIC)
    page = stranger.as_user(None, Origin=OTHER)
    assert refused(stranger.ask()) == (403, "ORIGIN_FORBIDDEN")
    assert page.tools() == {}
    assert 'history=\\"local\\"' in page.post("/conversations").text
    assert model.requests == []


def test_public_mode_has_smaller_defaults_for_what_the_host_did_not_set(start, model, tmp_path):
    def statuses(page):
        questions = (images(9, "A"), images(1, "A" * 7 * 2**20))
        return [page.ask(each).status_code for each in questions]

    def images(count, data):
        source = {"type": "base64", "mediaType": "image/png", "data": data}
        return message("user", *[{"type": "image", "source": source}] * count)

    def public(limits=None):
        return start(limits, **PUBLIC).as_user(None, Origin=OTHER)

    model.will(*["Fine"] * 5)
    assert statuses(start()) == [200, 200]
    assert statuses(public()) == statuses(public({"shutdown_seconds": 1})) == [413, 413]
    assert statuses(public({"max_body_bytes": 64 * 2**20})) == [413, 200]
    assert public().ask(images(4, "A" * (2**20 * 4 // 3))).status_code == 200
    (tmp_path / ".env").write_text("MAX_IMAGES=100")
    assert statuses(public()) == [200, 413]


def test_in_public_mode_each_network_has_its_own_limits_and_nobody_has_a_tag(start):
    page = start({"max_requests_per_minute": 1}, **PUBLIC)
    addresses = ["192.0.2.1", "192.0.2.2", "::ffff:192.0.2.1", "2001:db8::1", "2001:db8:0:ff::2"]
    responses = [page.get("/tools", headers={"X-Forwarded-For": each}) for each in addresses]
    assert [each.status_code for each in responses] == [200, 200, 429, 200, 429]
    assert not any(TAG in each.headers for each in responses)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"user": None}, "Pass either `user`"),
        (PUBLIC | {"user": str}, "Pass either `user`"),
        (PUBLIC | {"origins": []}, "needs `origins` and `instructions`"),
        (PUBLIC | {"mcp": {"a": StdioServer("x")}}, "serves only the model"),
        ({"origins": ["*"]}, "is not an origin"),
        ({"origins": OTHER}, "a list of strings"),
        ({"limits": {"max_streams": 0}}, "max_streams is 0"),
        ({"database": "mysql://a:hush@localhost/b"}, "must be sqlite:///FILE or postgresql"),
        ({"database": "sqlite://"}, "must be sqlite:///FILE"),
        ({"assets": "nowhere"}, "run `pywidget build`"),
    ],
)
def test_an_unsafe_or_unusable_setting_stops_the_start(start, options, words):
    with pytest.raises(ConfigError, match=words):
        start(**options)
