"""What `list_files` and `read_file` give the model."""

import os
import re
import subprocess

import pytest
from support.model import Call
from support.terminal import tool_results

from pywidget.gateway import create_app


@pytest.fixture
def results(chat, model):
    def call(*calls):
        model.will(list(calls), "Done.")
        assert chat.run("Go").returncode == 0
        return tool_results(model)

    return call


def read(name, **more):
    return Call("read_file", {"file_path": str(name), **more})


def listing(name):
    return Call("list_files", {"dir": str(name)})


def test_nothing_outside_the_folder_is_reached(chat, results):
    outside = chat.write("../work-too/plan.txt", "hush")
    (chat.folder / "file").symlink_to(outside)
    (chat.folder / "folder").symlink_to(outside.parent)
    names = ["../work-too/plan.txt", outside, "file", "folder/plan.txt", "../missing"]
    said = results(*map(read, names), *map(listing, ["..", "folder"]))
    assert [text.endswith("is outside the working folder.") for text in said] == [True] * 7


def test_credentials_are_refused_under_any_name(chat, model, results):
    names = [".env", ".ENV.local", "a/prod.env", ".ssh/config", "tls.pem", ".git/config", ".npmrc"]
    for name in names:
        chat.write(name, "TOKEN=hush")
    (chat.folder / "soft.txt").symlink_to("tls.pem")
    (chat.folder / "hard.txt").hardlink_to(chat.folder / ".env")
    said = results(*map(read, [*names, "soft.txt", "hard.txt", "a/../.env"]), listing(".ssh"))
    assert ["can hold credentials" in text for text in said] == [True] * 11
    assert b"hush" not in model.requests[-1].body


def test_what_no_build_would_publish_for_its_content_is_refused_at_any_offset(chat, results):
    key = subprocess.check_output(["openssl", "genpkey", "-algorithm", "ed25519"])
    chat.write("deploy", key)
    chat.write("long.log", b"line\n" * 1_000_000 + key)
    chat.write(".env", "API_KEY=made-up-0123456789")
    chat.write("notes.txt", "The key is made-up-0123456789.")
    chat.write("main.py~", "")
    create_app(user=print, database=f"sqlite:///{chat.folder}/chats", folder=chat.folder)
    expected = [
        (read("deploy", offset=30), "a private key"),
        (read("long.log", offset=5_000_030), "a private key"),
        (read("notes.txt"), "an API key"),
        (read("main.py~"), "a backup"),
        (read("chats", offset=(chat.folder / "chats").stat().st_size - 9), "gateway's database"),
    ]
    said = results(*(call for call, _ in expected))
    assert [reason in text for (_, reason), text in zip(expected, said, strict=True)] == [True] * 5


def test_ordinary_files_are_read_however_they_are_named(chat, results):
    names = [".env.example", "secrets.py", "文档/a b.txt"]
    for name in names:
        chat.write(name, "\ufeff你好")
    (chat.folder / "link").symlink_to("secrets.py")
    assert results(*map(read, [*names, "link", chat.folder / "link"])) == ["你好"] * 5


def test_a_long_file_arrives_in_pages_that_split_no_character(chat, results):
    chat.write("long.txt", text := "汉" * 10_000)
    first, second = results(read("long.txt"), read("long.txt", offset=19_998))
    note, start = first.split("\n")
    assert note == "[Bytes 0 to 19998 of 30000. For more, call again with offset=19998.]"
    assert start + second == text


def test_a_file_larger_than_memory_gives_its_first_page(chat, results):
    os.truncate(chat.write("huge.log", "line\n" * 5000), 2**36)
    assert results(read("huge.log"))[0].startswith(f"[Bytes 0 to 20000 of {2**36}.")


def test_what_cannot_be_read_as_text_gets_the_reason(chat, results):
    chat.write("a.png", b"\x89PNG\r\n\x1a\n\0\0")
    chat.write("old.txt", "café".encode("cp1252"))
    chat.write("empty", "")
    os.mkfifo(chat.folder / "pipe")
    (chat.folder / "loop").symlink_to("loop")
    expected = {
        "a.png": r"a.png \(10 bytes\) is binary",
        "old.txt": "not UTF-8.]\ncaf\ufffd",
        "empty": "is empty",
        "pipe": "not a regular file",
        "loop": "symbolic links",
        "gone": "No such file",
        ".": "use list_files",
        "a\0b": "not a valid path",
    }
    for pattern, text in zip(expected.values(), results(*map(read, expected)), strict=True):
        assert re.search(pattern, text)


def test_a_listing_is_sorted_marks_folders_and_says_when_it_is_cut(chat, results):
    chat.write("a.txt", "")
    for number in range(501):
        chat.write(f"many/{number:03}", "")
    top, many = results(listing("."), listing("many"))
    assert top == "a.txt\nmany/"
    assert many.splitlines() == [
        "[Only the first 500 entries are shown.]",
        *(f"{number:03}" for number in range(500)),
    ]
