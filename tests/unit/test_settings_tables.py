"""Reading a table of pywidget.toml into its class."""

import signal

import pytest

from builder.project.settings import Settings
from pywidget.hosts.cpython.settings import read_table


def test_ctrl_c_while_a_table_is_read_is_not_taken_for_a_wrong_setting():
    class Interrupted(dict):
        def get(self, *_):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        read_table(Settings, {"server": Interrupted(public=True)})
