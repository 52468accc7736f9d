"""The terminal agent with a real model: `BASE_URL=... MODEL=... make test-live`."""

import os

from support.terminal import Chat


def test_a_real_model_reads_a_file_and_answers_from_it(tmp_path):
    assert os.environ.get("BASE_URL"), "Set BASE_URL to a model's API, and MODEL to its name."
    names = ("BASE_URL", "MODEL", "MODEL_API", "API_KEY")
    chat = Chat(tmp_path, **{name: os.environ.get(name) for name in names})
    chat.write("notes.txt", "The launch code is 4721.")
    result = chat.run("Read the file notes.txt")
    print(f"\nThe model answered: {result.stdout}")
    assert result.returncode == 0, result.stderr
    assert "→ read_file" in result.stderr
    assert "4721" in result.stdout
