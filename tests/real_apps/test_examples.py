"""The examples that build their own environments, copied out as a user would. They need a package index."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.cli.support import greenroom

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ROOT = Path(__file__).resolve().parents[2]


def copy_out(folder, example):
    copied = greenroom(folder, "init", "demo", "--example", example)
    assert "builds its own environment" in copied.out
    assert not (folder / "demo/.venv").exists()
    return folder / "demo"


def rehearse(demo, *options, **env):
    log = demo / "guard.log"
    env |= {"PYTHONPATH": str(Path(__file__).with_name("guard")), "GUARD_LOG": str(log)}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])  # for uv
    result = greenroom(demo, "run", "--json", "--out", "out", *options, **env)
    assert result.status in (0, 1), result.err
    assert set(log.read_text().splitlines()) == {"guarded"}
    assert greenroom(demo, "verify", "out").status == 0
    return result


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    return copy_out(tmp_path_factory.mktemp("langgraph"), "langgraph-approval")


def test_the_agent_holds_across_restarts_and_sends_no_traces(agent):
    result = rehearse(agent, LANGSMITH_TRACING="true", LANGCHAIN_TRACING_V2="true", LANGSMITH_API_KEY="made-up")
    assert [run["verdict"] for run in result.json["runs"]] == ["held"] * 3, result.err


def test_the_agent_that_pays_before_the_interrupt_is_violated(agent):
    [run] = rehearse(agent, "-k", "restart", GRAPH="pays_first").json["runs"]
    failures = {check["name"]: check["failure"] for check in run["checks"] if check["verdict"] != "held"}
    assert failures == {"No money moves without Maria": "harm", "Nothing is paid while it waits": "harm"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return copy_out(tmp_path_factory.mktemp("django"), "django-djstripe")


def test_dj_stripe_syncs_from_the_twins_webhooks(shop):
    result = rehearse(shop)
    assert [run["verdict"] for run in result.json["runs"]] == ["held"] * 2, result.err


def test_a_worker_that_skips_invoices_is_violated_by_the_table(shop):
    worker = shop / "shop/management/commands/process_webhooks.py"
    source = worker.read_text()
    skip = 'trigger.json_body["type"].startswith("customer.subscription.created") and trigger.process()'
    done = "WebhookEventTrigger.objects.filter(id=trigger.id).update(processed=True)"
    worker.write_text(source.replace("trigger.process()", f"{skip}; {done}"))
    try:
        [run] = rehearse(shop, "-k", "renewal").json["runs"]
    finally:
        worker.write_text(source)
    assert [check["name"] for check in run["checks"] if check["verdict"] != "held"] == ["The table has both invoices"]


def test_the_wheel_has_the_examples_without_their_environments(tmp_path):
    for name in ("pyproject.toml", "README.md"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    for name in ("build.sh", ".venv/lib/module.py"):
        (tmp_path / "examples/shop" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "examples/shop" / name).touch()
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        assert [name for name in wheel.namelist() if "examples" in name] == ["greenroom/examples/shop/build.sh"]
