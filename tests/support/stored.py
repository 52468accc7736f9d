"""Stores as earlier versions left them, in tests/stored. `record.py` there writes them."""

import json
from pathlib import Path

STORED = Path(__file__).parents[1] / "stored"
SCOPE = "stored"
# What a provider wants back goes only to the host that sent it, so this one never changes.
# A transport of the test answers for it.
PROVIDER = {"url": "https://models.test/v1", "model": "small"}
RATED = {"question": "이 사진은요?", "comment": "不对。🚨", "answer": "빨간 경고등입니다."}
RESTORE = """
    const opening = indexedDB.open("pywidget", given.version);
    opening.onupgradeneeded = () => {
      for (const [name, records] of Object.entries(given.stores)) {
        const store = opening.result.createObjectStore(name);
        for (const {key, value} of records) store.put(value, key);
      }
    };
    await new Promise(resolve => opening.onsuccess = resolve);
    opening.result.close();
"""


def versions_of(store):
    folders = sorted(STORED.glob(f"{store}-*"))
    assert folders, f"nothing is recorded for {store}"
    return folders


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))
