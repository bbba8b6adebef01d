"""Small rehearsal files for the tests."""

import textwrap

import pytest

from greenroom.errors import InputError
from greenroom.play.file import load_rehearsal

SEED = """\
seed:
  stripe:
    customers: [{id: cus_ana, name: Ana Ruiz, email: ana@example.com}]
    products: [{id: prod_pro, name: Pro}]
    prices: [{id: price_pro, product: prod_pro, unit_amount: 4800, currency: usd, recurring: {interval: month}}]
    subscriptions: [{id: sub_ana, customer: cus_ana, items: [{price: price_pro}], created: -20d}]
    charges: [{id: ch_ana, customer: cus_ana, amount: 4800, currency: usd, created: -2d}]
  square:
    payments: [{id: pay_ana, amount_money: {amount: 900, currency: USD}}]
  slack:
    users: [{id: UMARIA, name: maria}]
    channels: [{id: CAPPROVALS, name: approvals}]
"""
APP = "app: {command: ./app, ready: /health, webhooks: {slack: /slack}}\n"


def scenario(body, *, head=APP):
    """A file whose one scenario's `body` begins on line 4. The seed comes last, to keep the lines few."""
    return f"{head}scenarios:\n  - name: one\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n{SEED}"


def step(text, *, head=APP):
    """A file whose one step is on line 5."""
    return scenario(f"key: case-1\nsteps: [{text}]", head=head)


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return file

    def load(self, text):
        return load_rehearsal(self.write("greenroom.yaml", text).relative_to(self.path))

    def first(self, text):
        return self.load(text).scenarios[0]

    def mistakes(self, text):
        with pytest.raises(InputError) as refusal:
            self.load(text)
        return str(refusal.value).splitlines()

    def refuses(self, text, line, *words, file="greenroom.yaml"):
        """The file has just one mistake, on this line, told in these words."""
        (mistake,) = self.mistakes(text)
        assert mistake.startswith(f"{file}:{line}: "), mistake
        for word in words:
            assert word in mistake
