"""Where the point goes in an amount of minor units."""

_WHOLE = ("bif", "clp", "djf", "gnf", "jpy", "kmf", "krw", "mga", "pyg", "rwf", "vnd", "vuv", "xaf", "xof", "xpf")
_DECIMALS = dict.fromkeys(_WHOLE, 0) | dict.fromkeys(("bhd", "jod", "kwd", "omr", "tnd"), 3)


def decimals_of(currency: str) -> int:
    return _DECIMALS.get(currency, 2)
