"""Sums of money, as people write and read them."""

from decimal import Decimal

from greenroom.currencies import decimals_of
from greenroom.draft.result import NotUnderstood

SIGNS = {"$": "usd", "€": "eur", "£": "gbp", "¥": "jpy"}
UNITS = {
    **dict.fromkeys(("dollar", "dollars", "buck", "bucks"), "$"),
    **dict.fromkeys(("euro", "euros"), "eur"),
    **dict.fromkeys(("pound", "pounds", "quid"), "gbp"),
    **dict.fromkeys(("cent", "cents", "pence"), "minor"),
    "yen": "jpy",
    **{sign: sign for sign in SIGNS},
    **{code: code for code in ("usd", "eur", "gbp", "jpy", "cad", "aud", "nzd", "chf", "sek", "nok", "dkk", "krw")},
}
_DOLLARS = ("usd", "cad", "aud", "nzd", "sgd", "hkd", "mxn")


def minor_units(number: Decimal, unit: str, currencies: list[str]) -> tuple[int, str]:
    """The amount and its currency, which must be one of the seed's: a limit in another could never be passed."""
    currency = SIGNS.get(unit, unit)
    fitting = [each for each in currencies if unit == "minor" or (unit == "$" and each in _DOLLARS)]
    if unit == "minor" or (unit == "$" and "usd" not in currencies):
        currency = fitting[0] if len(fitting) == 1 else "usd"
    if currencies and currency not in currencies:
        raise NotUnderstood(f"The seed's money is in {' and '.join(currencies)}, not {currency}.")
    amount = number * (1 if unit == "minor" else 10 ** decimals_of(currency))
    if amount != int(amount):
        raise NotUnderstood(f"{number} is not a whole number of the smallest unit of {currency}.")
    return int(amount), currency


def written(amount: int, currency: str) -> str:
    decimals = decimals_of(currency)
    number = f"{Decimal(amount) / 10**decimals:,.{decimals}f}".removesuffix("." + "0" * decimals)
    sign = next((sign for sign, code in SIGNS.items() if code == currency), None)
    return f"{sign}{number}" if sign else f"{number} {currency.upper()}"
