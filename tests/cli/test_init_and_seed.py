import json
import re

import pytest

from greenroom.cli import init
from greenroom.play.file import load_rehearsal
from tests.cli.support import SEED, greenroom


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """An installed package with one example, which has been run in place."""
    example = tmp_path / "site/greenroom/examples/shop"
    for name in ("greenroom.yaml", "app/main.py", "app/__pycache__/main.pyc", ".greenroom/secret", ".ruff_cache/x"):
        (example / name).parent.mkdir(parents=True, exist_ok=True)
        (example / name).write_text("import stripe")
    monkeypatch.setattr(init, "_PACKAGE", tmp_path / "site/greenroom")


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_the_starting_file_loads_and_is_never_overwritten(tmp_path):
    assert greenroom(tmp_path, "init").status == 0
    assert load_rehearsal(tmp_path).scenarios[0].checks
    (tmp_path / "greenroom.yaml").write_text("mine")
    again = greenroom(tmp_path, "init")
    assert (again.status, (tmp_path / "greenroom.yaml").read_text()) == (2, "mine")
    assert "greenroom.yaml already exists" in again.err


def test_the_checkouts_example_is_copied_and_loads(tmp_path):
    result = greenroom(tmp_path, "init", "my demo", "--example", "acme")
    assert result.out.endswith(" run 'my demo'\n")
    assert "extra" not in result.out
    assert load_rehearsal(tmp_path / "my demo").scenarios


def test_caches_are_left_out(tmp_path, wheel):
    assert greenroom(tmp_path, "init", "demo", "--example", "shop").status == 0
    assert files(tmp_path / "demo") == ["app/main.py", "greenroom.yaml"]


@pytest.mark.parametrize("mine", ["app/main.py", "app"])
def test_one_file_in_the_way_stops_the_whole_copy(tmp_path, wheel, mine):
    (tmp_path / "demo" / mine).parent.mkdir(parents=True)
    (tmp_path / "demo" / mine).write_text("mine")
    assert greenroom(tmp_path, "init", "demo", "--example", "shop").status == 2
    assert files(tmp_path / "demo") == [mine]


@pytest.mark.parametrize(("name", "hint"), [("shopp", "Did you mean 'shop'?"), ("../..", "There are: shop.")])
def test_an_unknown_example_is_refused(tmp_path, wheel, name, hint):
    result = greenroom(tmp_path, "init", "demo", "--example", name)
    assert (result.status, (tmp_path / "demo").exists()) == (2, False)
    assert hint in result.err


def test_missing_sdks_are_named_with_the_extra(tmp_path, wheel, monkeypatch):
    needs = ["absent-always>=1", "rich>=1; extra == 'examples'", "absent-sdk>=2; extra == 'examples'"]
    monkeypatch.setattr(init.metadata, "requires", lambda name: needs)
    out = greenroom(tmp_path, "init", "demo", "--example", "shop").out
    assert "not installed: absent-sdk." in out
    assert "greenroom[examples]" in out


def test_a_seed_shows_as_tables_or_json(tmp_path):
    (tmp_path / "seed.yaml").write_text(json.dumps(SEED))
    out = greenroom(tmp_path, "seed", "show", "seed.yaml").out
    assert re.search(r"^stripe/customer \(2\)\n  id +name.*\n  cus_ana +Ana \[b\]Ruiz", out, re.MULTILINE)
    assert re.search(r"ch_bo +cus_bo +900 +usd +succeeded", out)
    records = greenroom(tmp_path, "seed", "show", "seed.yaml", "--json").json["records"]
    assert records["stripe/charge/ch_ana"]["amount"] == 4800


def test_an_unknown_seed_is_refused(tmp_path):
    result = greenroom(tmp_path, "seed", "show", "emty")
    assert result.status == 2
    assert "'empty'" in result.err
