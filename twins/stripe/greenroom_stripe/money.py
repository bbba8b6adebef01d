"""Currencies, and the limits of a charge."""

from greenroom_stripe.errors import BadRequest

_CURRENCIES = """
usd aed afn all amd ang aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd bob brl bsd bwp byn bzd cad cdf chf clp cny
cop crc cve czk djf dkk dop dzd egp etb eur fjd fkp gbp gel gip gmd gnf gtq gyd hkd hnl htg huf idr ils inr isk jmd jod
jpy kes kgs khr kmf krw kwd kyd kzt lak lbp lkr lrd lsl mad mdl mga mkd mmk mnt mop mur mvr mwk mxn myr mzn nad ngn nio
nok npr nzd omr pab pen pgk php pkr pln pyg qar ron rsd rub rwf sar sbd scr sek sgd shp sle sos srd std szl thb tjs tnd
top try ttd twd tzs uah ugx uyu uzs vnd vuv wst xaf xcd xcg xof xpf yer zar zmw
"""
_WHOLE = "bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf"
_DECIMALS = dict.fromkeys(_WHOLE.split(), 0) | dict.fromkeys(("bhd", "jod", "kwd", "omr", "tnd"), 3)
_SYMBOLS = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥"}
_SMALLEST = {"aed": 200, "czk": 1500, "dkk": 250, "gbp": 30, "hkd": 400, "huf": 17500, "mxn": 1000, "myr": 200}
_SMALLEST |= {"nok": 300, "pln": 200, "ron": 200, "sek": 300, "thb": 1000}

CURRENCIES = tuple(_CURRENCIES.split())
LARGEST_CHARGE = 99_999_999


def smallest_charge(currency: str) -> int:
    return _SMALLEST.get(currency, 50)


def format_money(amount: int, currency: str) -> str:
    decimals = _DECIMALS.get(currency, 2)
    whole, fraction = divmod(amount, 10**decimals)
    number = f"{whole:,}.{fraction:0{decimals}}" if decimals else f"{whole:,}"
    return _SYMBOLS[currency] + number if currency in _SYMBOLS else f"{number} {currency.upper()}"


def require_chargeable(amount: int, currency: str) -> None:
    if amount < smallest_charge(currency):
        least = format_money(smallest_charge(currency), currency)
        raise BadRequest(f"Amount must be at least {least} {currency}", "amount", code="amount_too_small")
    # These two are written with two decimals, and have no coin below the whole unit.
    step = 100 if currency in ("isk", "ugx") else 10 if _DECIMALS.get(currency) == 3 else 1
    if amount % step:
        raise BadRequest(f"An amount in {currency} must be evenly divisible by {step}.", "amount")
    if amount > LARGEST_CHARGE:
        most = format_money(LARGEST_CHARGE, currency)
        raise BadRequest(f"Amount must be no more than {most}", "amount", code="amount_too_large")


def share(amount: int, part: int, whole: int) -> int:
    """`amount * part / whole` to the nearest unit. An exact half goes down, as in Stripe's prorations."""
    return -((whole - 2 * amount * part) // (2 * whole))
