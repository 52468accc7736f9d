"""The terminal agent with a real model: `BASE_URL=... MODEL=... make test-live`."""

from support.builds import pywidget
from support.terminal import Chat


def test_a_real_model_reads_a_file_and_answers_from_it(live, tmp_path):
    chat = Chat(tmp_path, **live)
    chat.write("notes.txt", "The launch code is 4721.")
    result = chat.run("Read the file notes.txt")
    print(f"\nThe model answered: {result.stdout}")
    assert result.returncode == 0, result.stderr
    assert "→ read_file" in result.stderr
    assert "4721" in result.stdout


def test_the_doctor_finds_nothing_wrong(live, tmp_path):
    result = pywidget("doctor", tmp_path, env=Chat(tmp_path, **live).variables)
    print(f"\n{result.stdout}")
    assert result.returncode == 0, result.stderr
