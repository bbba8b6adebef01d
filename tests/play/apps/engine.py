"""The client of a stand-in for a container engine: `engine.py run`, `engine.py run -d` and `engine.py kill`."""

import json
import os
import socket
import sys

with socket.create_connection(("127.0.0.1", int(os.environ["ENGINE"]))) as line:
    line.sendall(json.dumps({"asks": sys.argv[1:], "env": dict(os.environ)}).encode() + b"\n")
    sys.exit(int(line.makefile().readline()))
