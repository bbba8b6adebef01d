"""Starts the desk: correct, or with the bug that GALLERY_BUG names."""

import os

import bugs
from desk import server

if kind := os.environ.get("GALLERY_BUG"):
    bugs.plant(kind)
server.serve()
