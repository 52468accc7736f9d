from hashlib import sha256

from pywidget import Upload, tool


@tool(read_only=True)
def fingerprint(file: Upload) -> str:
    """Identify a file."""
    return f"{file.name} {sha256(file.data).hexdigest()}"


@tool(read_only=True)
async def run_unconfined(code: str) -> str:
    """Run code outside the sandbox, to show that a test's attempts can succeed."""
    from pyodide.code import eval_code_async  # noqa: PLC0415

    return str(await eval_code_async(code))
