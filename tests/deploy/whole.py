"""`python -m tests.deploy.whole`: the image's steps against the real package index, and then every scenario.

It needs the index and takes minutes, so it is no part of the tests.
"""

import os
import tempfile
from pathlib import Path

from tests.deploy.stack import Stack, build
from tests.deploy.user import follow_directions


def main():
    installer = {name: value for name, value in os.environ.items() if not name.startswith(("GREENROOM_", "VIRTUAL_"))}
    with tempfile.TemporaryDirectory() as folder, Stack(build(Path(folder), installer), Path(folder)) as stack:
        stack.up()
        receipt = follow_directions(stack)
        assert stack.stop("greenroom") == 0, stack.log("greenroom")
        print(f"{len(receipt['runs'])} scenarios held, and were read through the service.")


if __name__ == "__main__":
    main()
