import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from greenroom.play.file import load_rehearsal
from greenroom.project.survey import survey
from tests.cli.support import greenroom, scenario, write_rehearsal
from tests.project.test_schema import mistakes, read
from tests.support.node import MODULES, needs_node

FLASK = """import os, stripe
from flask import Flask
api = Flask(__name__)
stripe.api_key = os.environ["STRIPE_SECRET_KEY"]
secret = os.environ["STRIPE_ENDPOINT_SECRET"]
api.get("/healthz"), api.post("/hooks/stripe"), api.post("/api/refund")
"""
PROJECTS = {
    "flask": (
        {"shop.py": FLASK, ".venv/bin/python": "", ".env": "STRIPE_KEY=x", "tests/test_it.py": "import zenpy"},
        {
            "command": ".venv/bin/python -m flask --app shop.py:api run --port $PORT",
            "ready": "/healthz",
            "webhooks": {"stripe": "/hooks/stripe"},
            "env": {"STRIPE_SECRET_KEY": "${STRIPE_API_KEY}", "STRIPE_ENDPOINT_SECRET": "${STRIPE_WEBHOOK_SECRET}"},
            "proxy": True,
        },
        ["stripe"],
    ),
    "fastapi": (
        {"src/desk/web.py": "from zenpy import Zenpy\napp = FastAPI()", "uv.lock": ""},
        {"command": "uv run python -m uvicorn desk.web:app --app-dir src --port $PORT", "proxy": False},
        ["zendesk"],
    ),
    "django": (
        {"manage.py": "", "requirements.txt": "dj-stripe==2.9\r\n".encode("utf-16"), "poetry.lock": ""},
        {"command": "poetry run python manage.py runserver --noreload 127.0.0.1:$PORT", "proxy": True},
        ["stripe"],
    ),
    "bolt": (
        {"package.json": '\ufeff{"scripts": {"start": "x"}, "dependencies": {"@slack/bolt": "5", "square": "46"}}',
         "app.js": "new App({socketMode: true})"},
        {"command": "npm start", "ready": "socket", "webhooks": {}},
        ["slack", "square"],
    ),
    "job": (
        {"it's: #1.mjs": "import {WebClient} from '@slack/web-api'; process.env.SLACK_API_URL", "package.json": "{"},
        {"command": "node 'it'\"'\"'s: #1.mjs'", "ready": None, "proxy": False},
        ["slack"],
    ),
    "go": (
        {"go.mod": "require github.com/stripe/stripe-go/v82 v82.0.0", "main.go": "http.ListenAndServe("},
        {"command": "go run .", "build": "go build -o /dev/null .", "ready": "/health", "proxy": False},
        ["stripe"],
    ),
    "rust": (
        {"Cargo.toml": '[dependencies]\nasync-stripe = "0.41"', "src/main.rs": "fn main() {}"},
        {"command": "cargo run", "build": "cargo build", "ready": None},
        ["stripe"],
    ),
    "rails": (
        {"Gemfile": 'gem "square.rb"\ngem "zendesk_api"', "bin/rails": "", "config.ru": "", "package.json": "{}"},
        {"command": "bin/rails server --port $PORT", "ready": "/health"},
        ["square", "zendesk"],
    ),
    "rack": ({"Gemfile": 'gem "stripe"', "config.ru": ""}, {"command": "bundle exec rackup --port $PORT"}, ["stripe"]),
    "laravel": (
        {"composer.json": '{"require": {"stripe/stripe-php": "^17"}}', "artisan": ""},
        {"command": "php artisan serve --port $PORT"},
        ["stripe"],
    ),
    "gradle": (
        {"build.gradle": "implementation 'com.stripe:stripe-java:29'\nimplementation 'com.squareup.okhttp3:okhttp:4'"},
        {"command": "./app"},
        ["stripe"],
    ),
    "maven": ({"pom.xml": "<groupId>com.squareup</groupId>\n<artifactId>square</artifactId>"}, {}, ["square"]),
    "dotnet": ({"Shop.csproj": '<PackageReference Include="Stripe.net" />'}, {"proxy": False}, ["stripe"]),
    "urllib": (
        {"job.py": 'urlopen("https://connect.squareup.com/v2/refunds")'},
        {"command": "python job.py" if shutil.which("python") else "python3 job.py", "proxy": True},
        ["square"],
    ),
    "nested package": (
        {"app.py": "import stripe", "demo/acme/__main__.py": "", "uv.lock": ""},
        {"command": "uv run python app.py"},
        ["stripe"],
    ),
    "own package": (
        {"aids/lint/__main__.py": "", "src/shop/__main__.py": "import stripe", "uv.lock": ""},
        {"command": "uv run python -m shop"},
        ["stripe"],
    ),
    "fetch": ({"job.js": "fetch(`${process.env.ZENDESK_BASE_URL}/api/v2/tickets`)"}, {"proxy": False}, ["zendesk"]),
    "null": ({"Procfile": 'web: serve "a: b" # {{ 1 }}\r\n'}, {"command": 'serve "a: b" # {{ 1 }}'}, []),
}  # fmt: skip

SERVER = """import json, os, stripe
from http.server import BaseHTTPRequestHandler, HTTPServer
stripe.api_key = os.environ["STRIPE_SECRET_KEY"]
stripe.api_base = os.environ["STRIPE_BASE_URL"]
class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in ("/ping", "/refund") else 404)
        self.end_headers()
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stripe.Refund.create(charge=asked["charge"], amount=asked["amount"], idempotency_key=asked["key"])
        self.do_GET()
HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""
NODE_JOB = """const Stripe = require("stripe");
const url = new URL(process.env.STRIPE_BASE_URL);
const stripe = new Stripe(process.env.STRIPE_KEY, {host: url.hostname, port: url.port, protocol: "http"});
stripe.refunds.create({charge: "ch_ana", amount: 100});
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.mark.parametrize("name", PROJECTS)
def test_the_starting_file_fits_the_project_and_loads(tmp_path, name):
    files, app, services = PROJECTS[name]
    folder = write(tmp_path / name, files)
    assert greenroom(folder, "init").status == 0
    rehearsal = load_rehearsal(folder)
    assert (rehearsal.workflow.name, rehearsal.app.model_dump(include={*app})) == (name, app)
    assert survey(folder).services == services
    assert mistakes(read((folder / "greenroom.yaml").read_text())) == []


@pytest.mark.slow
def test_a_python_server_goes_from_init_to_a_receipt_by_the_ci_recipe(tmp_path):
    write(tmp_path, {"app.py": SERVER})
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert "Found Python, with stripe." in greenroom(tmp_path, "init", PATH=path).out
    ran = greenroom(tmp_path, "run", "--out", "receipt", "--junit", "junit.xml", PATH=path)
    assert ran.status == 0 and "no call" not in ran.out, ran.out
    assert greenroom(tmp_path, "verify", "receipt").status == 0


@pytest.mark.slow
@needs_node
def test_a_node_job_that_refunds_on_every_run_is_caught_by_its_starting_file(tmp_path):
    (write(tmp_path, {"refund.js": NODE_JOB}) / "node_modules").symlink_to(MODULES)
    assert greenroom(tmp_path, "init").status == 0
    ran = greenroom(tmp_path, "run")
    assert ran.status == 1 and "made it 2" in ran.out, ran.out


def test_the_schema_is_renewed_and_replaces_nothing_else(tmp_path):
    file = tmp_path / "greenroom.schema.json"
    file.write_text("mine")
    assert [greenroom(tmp_path, "init", *flags).status for flags in ([], ["--schema"])] == [2, 2]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    file.write_text('{"title": "A Greenroom rehearsal file"}')
    assert greenroom(tmp_path, "init", "--schema").status == 0
    assert "definitions" in json.loads(file.read_text()) and not (tmp_path / "greenroom.yaml").exists()


@pytest.mark.parametrize(("plan", "status"), [("", 3), ("report", 0)])
def test_an_app_that_made_no_call_is_told_how_to_wire_its_sdk_whatever_the_verdict(tmp_path, plan, status):
    write_rehearsal(tmp_path, scenario("quiet", plan, checks=[{"name": "None", "never": "money.out"}]))
    write(tmp_path, {"pay.py": "from square import Square\nSquare(token=os.environ['SQUARE_ACCESS_TOKEN'])"})
    ran = greenroom(tmp_path, "run")
    assert ran.status == status
    assert 'base_url=os.environ["SQUARE_BASE_URL"]' in ran.out and "`proxy: true`" in ran.out
    assert "SQUARE_ACCESS_TOKEN. Give it the value of SQUARE_API_KEY." in ran.out
