"""What a build makes of `[model] gguf`, and what it says about a wrong one."""

import re

import pytest
from support.builds import contents, refusal
from support.gguf import tiny_gguf
from support.http import Response, serving

from builder.device.weights import weights_of
from builder.errors import BuildError

MODEL = tiny_gguf()


def test_a_project_without_it_gets_none_of_its_code(plain_build):
    files = contents(plain_build / "assets")
    assert [name for name in files if re.search("device|engine|offer|wllama|model", name)] == []
    assert b"DEVICE_MODEL" not in files["patchbridge-agent.js"]


def test_a_file_is_published_in_pieces_that_any_host_takes(tmp_path):
    (tmp_path / "my models").mkdir()
    (tmp_path / "my models/é.q4.gguf").write_bytes(MODEL)
    weights = weights_of("my models\\é.q4.gguf", tmp_path)
    assert (weights.name, weights.host) == ("é.q4", None)
    assert b"".join(weights.files[piece.url] for piece in weights.pieces) == MODEL
    assert max(map(len, weights.files.values())) == 4 * 2**20


@pytest.mark.parametrize("has_version", [True, False])
def test_a_url_is_read_again_unless_its_host_says_that_it_is_the_same(tmp_path, has_version):
    served = {"content": MODEL, "version": tmp_path.as_uri()}

    def host(request):
        headers = {"ETag": f'"{served["version"]}"'} if has_version else {}
        return Response(200, served["content"], headers)

    with serving(host) as url:

        def pieces():
            return weights_of(f"{url}/a.gguf", tmp_path).pieces

        first = pieces()
        served["content"] = tiny_gguf(seed=1)
        assert (pieces() == first) == has_version
        served["version"] += "2"
        assert pieces() != first
    assert [piece.start for piece in first] == [0, 4 * 2**20, 8 * 2**20]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.gguf", None, "cannot be read (No such file"),
        ("a.gguf", b"", "is empty"),
        ("a.safetensors", b"\0" * 99, "is not a GGUF file"),
        ("a.gguf", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.gguf", b"\n<!doctype html>", "/resolve/"),
        ("a-00001-of-00003.gguf", b"GGUF", "one part of a split model"),
    ],
)
def test_a_file_that_is_no_model_is_named(tmp_path, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BuildError, match=re.escape(words)):
        weights_of(name, tmp_path)


def test_a_file_that_is_too_large_or_missing_from_its_host_is_refused(tmp_path):
    with (tmp_path / "a.gguf").open("wb") as file:
        file.truncate(2**31)
    with pytest.raises(BuildError, match="larger than 2 GB"):
        weights_of("a.gguf", tmp_path)
    with serving(lambda _: Response(404)) as url, pytest.raises(BuildError, match="answered 404"):
        weights_of(f"{url}/a.gguf", tmp_path)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('gguf = "a.gguf"\nurl = "/v1"', "not both"),
        ('gguf = ""', "must be a file's path, or a URL"),
        ('gguf = "hf://a/b"', "must be a file's path, or a URL"),
        ('gguf = "https://models.test/a.gguf?token=1"', "has a credential"),
    ],
)
def test_a_wrong_setting_stops_the_build(project, out, table, words):
    assert words in refusal("build", project(f"[model]\n{table}"), "--out", out)
