"""Prints the rows of a query on the app's database, as JSON. Further arguments fill its ? marks."""

import json
import os
import sqlite3
import sys

database = sqlite3.connect(os.environ["DATABASE"], timeout=30)
database.row_factory = sqlite3.Row
print(json.dumps([dict(row) for row in database.execute(sys.argv[1], sys.argv[2:])]))
