"""The arguments that the CHROME_MCP_* variables become. Nothing here starts a server."""

import re

import pytest

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.environment import Environment
from pywidget.hosts.terminal.chrome import ChromeSettings

ALWAYS = {"--no-file-navigations", "--no-usage-statistics", "--no-performance-crux"}
URL, SOCKET = "http://a.test:9222", "ws://a.test/b"


def read(**variables):
    shell = {f"CHROME_MCP_{name}": value for name, value in variables.items()}
    return ChromeSettings.read(Environment(shell, {}))


def test_the_default_is_to_auto_connect_and_to_report_nothing():
    assert set(read().arguments()) == {"--auto-connect", *ALWAYS}
    assert (read().undecided, read().ignored) == ([], ())


@pytest.mark.parametrize(
    ("variables", "arguments"),
    [
        ({"AUTO_CONNECT": "false"}, []),
        ({"HEADLESS": "1"}, ["--headless"]),
        ({"ISOLATED": "TRUE"}, ["--isolated"]),
        ({"ISOLATED": "no"}, ["--auto-connect"]),
        ({"EXECUTABLE_PATH": "/a b"}, ["--executable-path=/a b"]),
        ({"CHANNEL": "beta"}, ["--auto-connect", "--channel=beta"]),
        ({"USER_DATA_DIR": "p"}, ["--auto-connect", "--user-data-dir=p"]),
        ({"BROWSER_URL": URL}, []),
        ({"WS_ENDPOINT": SOCKET, "WS_HEADERS": '{"A": "b"}'}, []),
        (
            {"HEADLESS": "on", "CHROME_ARGS": '--a=1,2 --b="c d"', "IGNORE_DEFAULT_ARGS": "--e"},
            [
                "--headless",
                "--chrome-arg=--a=1,2",
                "--chrome-arg=--b=c d",
                "--ignore-default-chrome-arg=--e",
            ],
        ),
    ],
)
def test_variables_become_arguments(variables, arguments):
    assert set(read(**variables).arguments()) == {*arguments, *ALWAYS}


def test_statistics_and_field_data_can_be_asked_for():
    arguments = read(USAGE_STATISTICS="true", PERFORMANCE_CRUX="true").arguments()
    assert set(arguments) & ALWAYS == {"--no-file-navigations"}


def test_an_address_wins_and_what_it_displaces_is_named():
    settings = read(BROWSER_URL=URL, AUTO_CONNECT="true", CHANNEL="dev", EXECUTABLE_PATH="/a")
    assert set(settings.arguments()) == ALWAYS
    assert settings.configuration() == {"browserUrl": URL}
    names = {name.removeprefix("CHROME_MCP_") for name in settings.ignored}
    assert names == {"AUTO_CONNECT", "CHANNEL", "EXECUTABLE_PATH"}


@pytest.mark.parametrize(
    ("variables", "chosen"),
    [
        ({}, {"--headless", "--isolated"}),
        ({"HEADLESS": "false"}, {"--isolated"}),
        ({"USER_DATA_DIR": "p"}, {"--headless", "--user-data-dir=p"}),
    ],
)
def test_the_model_decides_only_what_the_variables_leave_open(variables, chosen):
    settings = read(AUTO_CONNECT="false", **variables)
    assert set(settings.deciding({"HEADLESS": True, "ISOLATED": True}).arguments()) == (
        chosen | ALWAYS
    )


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"BROWSER_URL": URL, "WS_ENDPOINT": SOCKET}, "URL and CHROME_MCP_WS_ENDPOINT exclude"),
        ({"AUTO_CONNECT": "1", "ISOLATED": "1"}, "CONNECT and CHROME_MCP_ISOLATED exclude"),
        ({"AUTO_CONNECT": "1", "EXECUTABLE_PATH": "/a"}, "CHROME_MCP_EXECUTABLE_PATH exclude"),
        ({"ISOLATED": "1", "USER_DATA_DIR": "p"}, "CHROME_MCP_USER_DATA_DIR exclude"),
        ({"CHANNEL": "dev", "EXECUTABLE_PATH": "/a"}, "CHANNEL and CHROME_MCP_EXECUTABLE_PATH"),
        ({"WS_HEADERS": '{"A": "hush"}'}, "needs CHROME_MCP_WS_ENDPOINT"),
        ({"WS_ENDPOINT": SOCKET, "WS_HEADERS": "A: hush"}, "must be a JSON object"),
        ({"HEADLESS": "maybe"}, "CHROME_MCP_HEADLESS is 'maybe'; use true or false"),
        ({"VIEWPORT": "wide"}, "a size like 1280x720"),
        ({"CHROME_ARGS": "--a,--b"}, "flags with spaces between"),
    ],
)
def test_a_conflict_or_a_bad_value_is_named(variables, message):
    with pytest.raises(ConfigError, match=re.escape(message)) as refusal:
        read(**variables)
    assert "hush" not in str(refusal.value)
