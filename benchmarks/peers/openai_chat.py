"""The least that a script on the `openai` package does to stream an answer."""

import os
import sys

from openai import OpenAI

client = OpenAI(base_url=os.environ["BASE_URL"], api_key="none")
messages = [{"role": "user", "content": sys.argv[1]}]
for chunk in client.chat.completions.create(
    model=os.environ["MODEL"], messages=messages, stream=True
):
    print(chunk.choices[0].delta.content or "", end="")
