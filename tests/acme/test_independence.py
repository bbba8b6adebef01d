import ast
import sys

from tests.acme.support import EXAMPLE


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_the_app_imports_the_four_sdks_and_nothing_of_greenroom():
    imported = {name for path in EXAMPLE.rglob("*.py") for name in imported_by(path)}
    assert imported - sys.stdlib_module_names == {"acme", "slack_sdk", "square", "stripe", "zenpy"}
    assert "smtplib" in imported
    assert "importlib" not in imported
