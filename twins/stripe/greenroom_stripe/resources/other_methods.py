"""Payment methods other than cards. They can be created and read, but neither saved nor charged."""

from typing import Annotated, Literal

from pydantic import Field

from greenroom_core.ids import derive
from greenroom_core.records import Record
from greenroom_stripe.errors import missing_param
from greenroom_stripe.objects import nulls
from greenroom_stripe.wire.params import Params, Text

_BARE = ("afterpay_clearpay", "alipay", "bancontact", "giropay", "grabpay", "oxxo", "wechat_pay")

_DUTCH_BICS = {
    "abn_amro": "ABNANL2A",
    "asn_bank": "ASNBNL21",
    "bunq": "BUNQNL2A",
    "handelsbanken": "HANDNL2A",
    "ing": "INGBNL2A",
    "knab": "KNABNL2H",
    "moneyou": "MOYONL21",
    "n26": "NTSBDEB1",
    "nn": "NNBANL2G",
    "rabobank": "RABONL2U",
    "regiobank": "RBRBNL21",
    "revolut": "REVOLT21",
    "sns_bank": "SNSBNL2A",
    "triodos_bank": "TRIONL2U",
    "van_lanschot": "FVLBNL22",
    "yoursafe": "BITSNL2A",
}


class Bank(Params):
    bank: Text


class AcssDebit(Params):
    account_number: Text
    institution_number: Text
    transit_number: Text


class Boleto(Params):
    tax_id: Text


class SepaDebit(Params):
    iban: Annotated[str, Field(pattern=r"^[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}$")]


class Sofort(Params):
    country: Literal["AT", "BE", "DE", "ES", "IT", "NL"]


class Details(Params):
    acss_debit: AcssDebit | None = None
    boleto: Boleto | None = None
    eps: Bank | None = None
    fpx: Bank | None = None
    ideal: Bank | None = None
    p24: Bank | None = None
    sepa_debit: SepaDebit | None = None
    sofort: Sofort | None = None


TYPES = (*_BARE, *Details.model_fields)


def details(params: Details, type: str) -> Record:
    given: Params | None = getattr(params, type, None)
    if given is None:
        if type in ("acss_debit", "boleto", "fpx", "sepa_debit", "sofort"):
            raise missing_param(type)
        return {} if type in _BARE else {"bank": None}
    fingerprint = {"fingerprint": derive(given.model_dump_json(), 16)}
    if isinstance(given, AcssDebit):
        shown = {"bank_name": "STRIPE TEST BANK", "last4": given.account_number[-4:]}
        return given.given("institution_number transit_number") | shown | fingerprint
    if isinstance(given, SepaDebit):
        shown = {"bank_code": given.iban[4:8], "branch_code": "", "country": given.iban[:2], "last4": given.iban[-4:]}
        return {"generated_from": nulls("charge setup_attempt"), **shown, **fingerprint}
    if isinstance(given, Bank) and type == "ideal":
        return {"bank": given.bank, "bic": _DUTCH_BICS.get(given.bank)}
    more: Record = {"boleto": fingerprint, "fpx": {"account_holder_type": "individual"}}
    return given.model_dump() | dict(more.get(type, {}))
