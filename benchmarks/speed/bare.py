"""The limit of our stack: aiohttp's lowest-level server on uvloop, keeping customers in a dict and nothing else."""

import asyncio
import sys
from urllib.parse import parse_qsl

import orjson
import uvloop
from aiohttp import web

customers: dict[str, dict[str, object]] = {}


async def handle(request: web.BaseRequest) -> web.Response:
    if request.method == "POST":
        id = f"cus_{len(customers)}"
        customers[id] = {"id": id, "object": "customer", **dict(parse_qsl((await request.read()).decode()))}
    else:
        id = request.path.rpartition("/")[2]
    return web.Response(body=orjson.dumps(customers.get(id, {})), content_type="application/json")


async def main() -> None:
    await asyncio.get_running_loop().create_server(web.Server(handle, access_log=None), "127.0.0.1", int(sys.argv[1]))
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(main())
