"""What an order comes to: discounts first, then taxes, each rounded half to even and shared out among its lines."""

from collections.abc import Iterator
from fractions import Fraction

from greenroom_core.errors import Unsupported
from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_square.catalog import data_of, live, on_sale
from greenroom_square.kinds import present, total
from greenroom_square.locations import amount_of, money
from greenroom_square.order_params import Contents, Discount, LineItem
from greenroom_square.wire.errors import SquareError, missing_parameter
from greenroom_square.wire.params import MAX_AMOUNT


def percent_of(amount: int, percentage: str) -> int:
    return round(amount * Fraction(percentage) / 100)


def priced(tx: Transaction, order: Contents, location_id: str) -> Record:
    """The order's own fields, with every amount worked out."""
    lines = _with_uids(tx, "line_items", [_line(tx, *each, location_id) for each in enumerate(order.line_items or ())])
    discounts = _with_uids(tx, "discounts", [_discount(tx, *each) for each in enumerate(order.discounts or ())])
    taxes = _with_uids(tx, "taxes", [tax.given() for tax in order.taxes or ()])
    if any(tax["type"] == "INCLUSIVE" for tax in taxes):
        raise Unsupported("an INCLUSIVE tax in an order")
    gross = [line["gross_sales_money"]["amount"] for line in lines]
    by_turn = sorted(discounts, key=lambda discount: ("percentage" not in discount, discount["scope"] == "ORDER"))
    off = _apply(tx, lines, gross, by_turn, "discount", "applied_discounts")
    added = _apply(
        tx, lines, [whole - less for whole, less in zip(gross, off, strict=True)], taxes, "tax", "applied_taxes"
    )
    for line, whole, discount, tax in zip(lines, gross, off, added, strict=True):
        line |= {"total_tax_money": money(tx, tax), "total_discount_money": money(tx, discount)}
        line["total_money"] = money(tx, whole - discount + tax)
    if sum(gross) > MAX_AMOUNT or sum(gross) - sum(off) + sum(added) > MAX_AMOUNT:
        raise SquareError("VALUE_TOO_HIGH", f"An order comes to at most {MAX_AMOUNT}.", "order", "line_items")
    parts = {
        "location_id": location_id,
        "line_items": list(map(present, lines)),
        "taxes": taxes,
        "discounts": discounts,
    }
    return totalled(tx, present(order.given(*Contents.model_fields) | parts))


def totalled(tx: Transaction, order: Record) -> Record:
    """The order with the totals of its lines and tenders. Tips count towards its total."""
    lines, tenders = order.get("line_items", []), standing_tenders(order)
    tip = total(tenders, "tip_money")
    amounts = {
        "total_money": total(lines, "total_money") + tip,
        "tax_money": total(lines, "total_tax_money"),
        "discount_money": total(lines, "total_discount_money"),
        "tip_money": tip,
        "service_charge_money": 0,
    }
    net = {name: money(tx, amount) for name, amount in amounts.items()}
    due = money(tx, max(amounts["total_money"] - total(tenders, "amount_money"), 0))
    totals = {f"total_{name.removeprefix('total_')}": amount for name, amount in net.items()}
    return order | totals | {"net_amounts": net, "net_amount_due_money": due}


def price_of(order: Record) -> int:
    """What is to be paid for an order, without tips."""
    return total(order.get("line_items", []), "total_money")


def standing_tenders(order: Record) -> list[Record]:
    return [tender for tender in order.get("tenders", ()) if tender.get("card_details", {}).get("status") != "VOIDED"]


def _with_uids(tx: Transaction, name: str, parts: list[Record]) -> list[Record]:
    parts = [part if "uid" in part else {"uid": tx.token("uid", 22)} | part for part in parts]
    if len({part["uid"] for part in parts}) < len(parts):
        raise SquareError("INVALID_VALUE", "Each uid must be unique within the order.", "order", name)
    return parts


def _line(tx: Transaction, index: int, item: LineItem, location_id: str) -> Record:
    field, line = ("order", "line_items", index), item.given()
    if item.base_price_money:
        amount_of(tx, item.base_price_money, "order", f"line_items[{index}]", "base_price_money")
    if id := item.catalog_object_id:
        variation = on_sale(tx, id, "ITEM_VARIATION", location_id, *field, "catalog_object_id")
        listed = {"name": data_of(live(tx, variation["item_id"]))["name"], "variation_name": variation.get("name")}
        listed |= {"catalog_version": live(tx, id)["version"], "base_price_money": variation.get("price_money")}
        line = present(listed) | line
    if "base_price_money" not in line:
        raise missing_parameter(*field, "base_price_money")
    line.setdefault("item_type", "ITEM" if line.get("name") else "CUSTOM_AMOUNT")
    if line["item_type"] == "ITEM" and not line.get("name"):
        raise missing_parameter(*field, "name")
    gross = money(tx, int(line["base_price_money"]["amount"] * Fraction(item.quantity)))
    return line | {"variation_total_price_money": gross, "gross_sales_money": gross}


def _discount(tx: Transaction, index: int, discount: Discount) -> Record:
    type = "FIXED_AMOUNT" if discount.percentage is None else "FIXED_PERCENTAGE"
    if (discount.percentage is None) == (discount.amount_money is None) or discount.type not in (None, type):
        detail = "A discount has either a percentage or an amount_money, to fit its type."
        raise SquareError("BAD_REQUEST", detail, "order", "discounts", index)
    if discount.amount_money:
        amount_of(tx, discount.amount_money, "order", f"discounts[{index}]", "amount_money")
    return discount.given() | {"type": type}


def _apply(
    tx: Transaction, lines: list[Record], bases: list[int], rules: list[Record], kind: str, under: str
) -> list[int]:
    """Note on the rules and the lines, which are still drafts, what each rule comes to. Returns each line's sum."""
    key, sums = f"{kind}_uid", [0] * len(lines)
    asked = [{entry[key]: entry for entry in line.pop(under, ())} for line in lines]
    if unknown := {uid for entries in asked for uid in entries} - {rule["uid"] for rule in rules}:
        raise SquareError(
            "INVALID_VALUE", f"The order has no {kind} with the uid `{min(unknown)}`.", "order", "line_items"
        )
    for rule in rules:
        reached = [at for at in range(len(lines)) if rule["scope"] == "ORDER" or rule["uid"] in asked[at]]
        weights = [bases[at] - (sums[at] if kind == "discount" else 0) for at in reached]
        whole = sum(weights)
        amount = (
            percent_of(whole, rule["percentage"])
            if "percentage" in rule
            else min(rule["amount_money"]["amount"], whole)
        )
        rule["applied_money"] = money(tx, amount)
        for at, share in zip(reached, _shares(amount, weights), strict=True):
            sums[at] += share
            uid = asked[at].get(rule["uid"], {}).get("uid") or tx.token("uid", 22)
            lines[at].setdefault(under, []).append({"uid": uid, key: rule["uid"], "applied_money": money(tx, share)})
    return sums


def _shares(amount: int, weights: list[int]) -> Iterator[int]:
    """Parts in proportion to the weights that add up to the amount exactly."""
    rest = sum(weights)
    for weight in weights:
        share = round(Fraction(amount * weight, rest)) if rest else 0
        amount, rest = amount - share, rest - weight
        yield share
