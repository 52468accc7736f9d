"""The operations of [openapi], from the files that the build published."""

import json
from functools import partial

from ....ports import Tools
from ....protocol.json_codec import read
from ....tools.openapi.operation import Listing
from ....tools.openapi.tools import ApiTools
from ..runs import check_when_loaded
from ..shared import Shared


async def open_tools(first_file: str, shared: Shared) -> Tools:
    async def read_file(name: str) -> bytes:
        return bytes(await shared.worker.call("readFile", name))

    listing = read(Listing, json.loads(await read_file(first_file)))
    check = partial(check_when_loaded, shared.packs)
    return ApiTools(listing, read_file, check, shared.files.find)
