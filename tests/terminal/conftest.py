import pytest
from support.terminal import Chat

TOOLS = '''
import threading
from pathlib import Path
from pywidget import tool

@tool
def note(text: str) -> str:
    """Write a note."""
    Path("note.txt").write_text(text)
    return "Noted."

@tool(read_only=True)
def repeat(text: str, times: int = 1) -> str:
    """Repeat a text."""
    print(f"Repeating {text}")
    return text * times

@tool(read_only=True)
def stall() -> str:
    """Never return."""
    print("Stalling")
    threading.Event().wait()

@tool(read_only=True)
async def stall_the_loop() -> str:
    """Never return, nor let anything else run."""
    stall()

@tool(read_only=True)
def fail(text: str) -> str:
    """Raise an exception."""
    raise ValueError(text)
'''


@pytest.fixture
def chat(tmp_path, model):
    (folder := tmp_path / "work").mkdir()
    return Chat(folder, BASE_URL=model.url, MODEL="scripted")


@pytest.fixture
def project(chat):
    chat.write("pywidget.toml", '[server]\ntools = ["own.py"]')
    chat.write("own.py", TOOLS)
    return chat
