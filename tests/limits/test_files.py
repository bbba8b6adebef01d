"""A file beyond a limit is refused by name, in little memory and time."""

import gzip
import json
import shutil

import pytest

from tests.cli.support import read_receipt
from tests.limits.support import MIB, capped
from tests.promises.release import RELEASES

APP = "app: {command: 'true'}\n"


def with_check(check="{name: a, never: money.out}", steps="[]"):
    return f"{APP}scenarios: [{{name: a, steps: {steps}, checks: [{check}]}}]\n"


def doubling(first, line):
    return first + "".join(line.format(this=level + 1, last=level) for level in range(40))


FILES = {
    "size": ("#" * (4 * MIB + 1), "limit of 4 MiB"),
    "brackets": ("a: " + "[" * MIB, "limit of 50 levels"),
    "dashes": ("a:\n" + "- " * MIB + "b", "limit of 50 levels"),
    "aliases": (doubling("x-0: &a0 [b]\n", "x-{this}: &a{this} [*a{last}, *a{last}]\n"), "1,000,000 values"),
    "aliased text": (f"x-a: &a {'b' * 100_000}\nx-b: [{'*a,' * 10_000}]", "16 MiB"),
    "vars": (
        with_check() + doubling("vars:\n  v0: abc\n", "  v{this}: '${{v{last}}}${{v{last}}}'\n"),
        "limit of 4 MiB",
    ),
    "expression": (with_check(f"{{name: a, expr: '{'1+' * 50_000}1 > 0'}}"), "10,000 characters"),
    "pattern": (
        with_check(f"{{name: a, never: mail.sent, where: {{text: {{matches: {'a' * 1001}}}}}}}"),
        "1,000 characters",
    ),
    "nested check": (
        with_check(f"{{name: a, never: money.out, where: {{amount: {'{not: ' * 30}1{'}' * 30}}}}}"),
        "24 levels",
    ),
    "duration": (with_check(steps="[{advance: 40000d}]"), "100 years"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_rehearsal_file(tmp_path, name):
    text, words = FILES[name]
    (tmp_path / "greenroom.yaml").write_text(text)
    result = capped(tmp_path, "run")
    assert (result.status, words in result.err) == (2, True), result.err[:1000]
    assert result.err.startswith("greenroom.yaml") and len(result.err) < 10_000


def test_a_file_with_no_end(tmp_path):
    result = capped(tmp_path, "run", "/dev/zero")
    assert (result.status, "limit of 4 MiB" in result.err) == (2, True)


@pytest.fixture
def receipt(tmp_path):
    return shutil.copytree(RELEASES / "0.1.0/sweep/receipt", tmp_path / "receipt")


@pytest.mark.parametrize("pattern", ["receipt.json", "traces/*.jsonl"])
def test_a_receipts_file(receipt, pattern):
    with next(receipt.glob(pattern)).open("ab") as file:
        file.truncate(513 * MIB)
    result = capped(receipt, "verify", ".")
    assert (result.status, "limit of 512 MiB" in result.err) == (2, True), result


@pytest.mark.parametrize("unit", [b"a", b"\n"])
def test_a_packed_trace_that_unpacks_beyond_the_limit(receipt, unit):
    next(receipt.glob("traces/*.gz")).write_bytes(gzip.compress(unit * MIB) * 2000)
    result = capped(receipt, "verify", ".")
    assert (result.status, "limit of 512 MiB" in result.err) == (2, True), result


def test_a_trace_of_nothing_but_line_ends(receipt):
    next(receipt.glob("traces/*.gz")).write_bytes(gzip.compress(b"\n" * 50 * MIB))
    result = capped(receipt, "verify", ".")
    assert (result.status, "more than 1,000 lines are no trace entries" in result.out) == (1, True), result


def test_a_receipt_that_is_nested_deeply(receipt):
    (receipt / "receipt.json").write_text(json.dumps(read_receipt(receipt))[:-1] + ',"a":' + "[" * MIB)
    result = capped(receipt, "verify", ".")
    assert (result.status, "depth limit" in result.err) == (2, True), result
