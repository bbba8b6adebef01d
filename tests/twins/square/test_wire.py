import json
import re
import subprocess
import sys

import pytest

from greenroom_core.scrub import Scrubber
from greenroom_square import SquareTwin
from tests.twins.square.seller import refused, usd

PAYMENT = {"idempotency_key": "k", "source_id": "cnon:card-nonce-ok", "amount_money": usd(100)}
LIVE = "EAAA" + "l1v3-_" * 10


def error_of(response):
    (error,) = response.json()["errors"]
    return response.status_code, error["category"], error["code"]


def test_a_twin_that_is_not_used_loads_neither_its_routes_nor_its_seeds():
    program = "import sys, greenroom_square; greenroom_square.SquareTwin().collections; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "greenroom_square.twin" in loaded
    assert not {f"greenroom_square.{name}" for name in ("resources", "seeds", "orders", "catalog")} & set(loaded)


def test_the_environment(open_seller):
    env = open_seller().world.env
    assert env["SQUARE_TOKEN"] == env["SQUARE_API_KEY"] and re.fullmatch(r"EAAA\w{60}", env["SQUARE_TOKEN"])
    assert (len(env["SQUARE_WEBHOOK_SECRET"]), env["SQUARE_WEBHOOK_URL"]) == (22, "")


@pytest.mark.parametrize("header", [None, "Bearer wrong", f"Bearer {LIVE}", "Basic {token}"])
def test_only_the_minted_bearer_token_opens_the_twin(seller, header):
    headers = {"Authorization": header.format(token=seller.world.env["SQUARE_TOKEN"])} if header else {}
    response = seller.raw("POST", "/v2/payments", headers, json=PAYMENT)
    assert error_of(response) == (401, "AUTHENTICATION_ERROR", "UNAUTHORIZED")
    assert seller.world.effects() == []
    assert LIVE not in response.text + json.dumps([entry.data for entry in seller.world.entries()])


@pytest.mark.parametrize("token", [LIVE, "EQAA" + "r" * 60, "sq0atp-" + "a" * 22, "sq0csp-" + "s" * 43])
@pytest.mark.parametrize("before", ["", "token=", "line\\n", "Bearer%20", "sandbox-"])
def test_real_credentials_are_recognised(token, before):
    assert Scrubber([SquareTwin.secret_pattern])(f"{before}{token}.".encode()) == f"{before}[redacted].".encode()


@pytest.mark.parametrize("text", ["EAAA" + "X" * 22, f"AQAB{LIVE}", "sq0idp-" + "a" * 22, "sq-1-" + "a" * 66])
def test_ids_are_not_taken_for_credentials(text):
    assert not Scrubber([SquareTwin.secret_pattern]).finds(text)


@pytest.mark.parametrize(
    ("do", "code", "error"),
    [
        ("auth_error", None, (401, "AUTHENTICATION_ERROR", "UNAUTHORIZED")),
        ("rate_limit", None, (429, "RATE_LIMIT_ERROR", "RATE_LIMITED")),
        ("server_error", None, (500, "API_ERROR", "INTERNAL_SERVER_ERROR")),
        ("refuse", "REFUND_DECLINED", (400, "REFUND_ERROR", "REFUND_DECLINED")),
        ("refuse", "insufficient_scopes", (403, "AUTHENTICATION_ERROR", "INSUFFICIENT_SCOPES")),
    ],
)
def test_faults_take_squares_shape(seller, do, code, error):
    seller.world.arm(when="square POST /v2/payments", do=do, code=code)
    assert error_of(seller.raw("POST", "/v2/payments", json=PAYMENT)) == error
    assert seller.world.effects() == []


def test_a_body_that_is_too_large(seller):
    response = seller.raw("POST", "/v2/customers", content=b" " * 2**25)
    assert error_of(response) == (413, "INVALID_REQUEST_ERROR", "REQUEST_ENTITY_TOO_LARGE")


@pytest.mark.parametrize(
    ("change", "code", "field"),
    [
        ({"idempotency_key": None}, "MISSING_REQUIRED_PARAMETER", "idempotency_key"),
        ({"idempotency_key": ""}, "VALUE_EMPTY", "idempotency_key"),
        ({"idempotency_key": "é" * 23}, "VALUE_TOO_LONG", "idempotency_key"),
        ({"idempotency_key": 7}, "EXPECTED_STRING", "idempotency_key"),
        ({"source_id": ""}, "VALUE_EMPTY", "source_id"),
        ({"amount_money": None}, "MISSING_REQUIRED_PARAMETER", "amount_money"),
        ({"amount_money": 100}, "EXPECTED_OBJECT", "amount_money"),
        ({"amount_money": usd(48.0)}, "EXPECTED_INTEGER", "amount_money.amount"),
        ({"amount_money": usd("48")}, "EXPECTED_INTEGER", "amount_money.amount"),
        ({"amount_money": usd(True)}, "EXPECTED_INTEGER", "amount_money.amount"),
        ({"amount_money": usd(-1)}, "VALUE_TOO_LOW", "amount_money.amount"),
        ({"amount_money": usd(2**63)}, "VALUE_TOO_HIGH", "amount_money.amount"),
        ({"amount_money": {"amount": 1, "currency": "usd"}}, "INVALID_ENUM_VALUE", "amount_money.currency"),
        ({"autocomplete": "false"}, "EXPECTED_BOOLEAN", "autocomplete"),
    ],
)
def test_bad_fields(seller, change, code, field):
    response = seller.raw("POST", "/v2/payments", json=PAYMENT | change)
    assert error_of(response) == (400, "INVALID_REQUEST_ERROR", code)
    assert response.json()["errors"][0]["field"] == field


@pytest.mark.parametrize("body", [b"{", b"[]", b"a=1", b"\xff", b"[" * 100 + b"]" * 100])
def test_bad_bodies(seller, body):
    assert error_of(seller.raw("POST", "/v2/customers", content=body))[2] == "EXPECTED_JSON_BODY"


def test_nulls_and_names_that_square_lacks_are_passed_over(seller):
    body = PAYMENT | {"colour": "red", "autocomplete": None, "order_id": None}
    payment = seller.raw("POST", "/v2/payments", json=body).json()["payment"]
    assert payment["status"] == "COMPLETED" and "colour" not in payment and "note" not in payment


BATCHES = [{"objects": [{"type": "ITEM", "id": "#i"}] * 501}] * 2
PRINTED = {"location_id": "LMAIN", "gift_card": {"type": "PHYSICAL", "gan": "7783320000000000"}}


@pytest.mark.parametrize(
    ("route", "body", "named"),
    [
        ("POST /v2/loyalty/accounts", {}, "POST /v2/loyalty/accounts"),
        ("POST /v2/webhooks/subscriptions/w/signature-key", {}, "signature-key"),
        ("GET /v2/customers/segments", None, "GET /v2/customers/segments"),
        ("GET /v2/channels", None, "GET /v2/channels"),
        ("GET /v2/payments?offline_begin_time=2026-01-01", None, "parameter offline_begin_time of GET /v2/payments"),
        ("GET /v2/payments?sort_field=OFFLINE_CREATED_AT", None, "OFFLINE_CREATED_AT"),
        ("POST /v2/payments", PAYMENT | {"team_member_id": "t"}, "parameter team_member_id of POST /v2/payments"),
        ("POST /v2/payments", PAYMENT | {"app_fee_allocations": []}, "parameter app_fee_allocations"),
        ("POST /v2/payments", PAYMENT | {"accept_partial_authorization": True}, "accept_partial_authorization"),
        ("POST /v2/payments", PAYMENT | {"source_id": "wnon:cash-app-ok"}, "source_id wnon:cash-app-ok"),
        ("POST /v2/refunds", PAYMENT | {"unlinked": True}, "parameter unlinked"),
        ("POST /v2/customers/search", {"query": {"filter": {"segment_ids": {"any": []}}}}, "filter.segment_ids"),
        ("POST /v2/gift-cards", {"idempotency_key": "k"} | PRINTED, "PHYSICAL"),
        ("POST /v2/orders", {"order": {"location_id": "LMAIN", "fulfillments": [{}]}}, "order.fulfillments"),
        ("POST /v2/catalog/batch-upsert", {"idempotency_key": "k", "batches": BATCHES}, "more than 1000"),
        ("POST /v2/catalog/object", {"idempotency_key": "k", "object": {"type": "TAX", "id": "#t"}}, "type TAX"),
    ],
)
def test_what_square_has_and_the_twin_lacks_is_a_501(seller, route, body, named):
    response = seller.raw(*route.split(), json=body)
    assert error_of(response) == (501, "API_ERROR", "NOT_IMPLEMENTED")
    assert named in response.json()["errors"][0]["detail"]
    assert named in seller.world.entries("call")[0].data["unsupported"]
    assert seller.world.effects() == []


def test_a_route_that_square_lacks_is_a_404(seller):
    assert error_of(seller.raw("GET", "/v2/widgets")) == (404, "INVALID_REQUEST_ERROR", "NOT_FOUND")


def test_square_version(seller):
    def ask(**version):
        return seller.raw(
            "GET", "/v2/locations", {"Authorization": f"Bearer {seller.world.env['SQUARE_TOKEN']}"} | version
        )

    assert ask().headers["Square-Version"] == SquareTwin.api_version
    assert ask(**{"Square-Version": "2031-01-15"}).headers["Square-Version"] == "2031-01-15"
    assert error_of(ask(**{"Square-Version": "latest"}))[2] == "INVALID_SQUARE_VERSION_FORMAT"


def test_a_replay_gives_the_first_answer_and_does_nothing(seller):
    payment = seller.pay(idempotency_key="k")
    refund = seller.refund(payment.id, 100, idempotency_key="k")
    seller.world.advance(5)
    assert seller.refund(payment.id, 100, idempotency_key="k") == refund
    replay = seller.world.entries("call")[-1].data
    assert (replay["replayed"], replay["idempotency_key"], replay["shown"]) == (
        True,
        "k",
        [f"square/refund/{refund.id}"],
    )
    assert replay["params"] == {"payment_id": payment.id, "amount_money": usd(100)}
    with refused("IDEMPOTENCY_KEY_REUSED"):
        seller.refund(payment.id, 101, idempotency_key="k")
    assert len(seller.world.effects("refund.issued")) == 1


def test_a_cursor_is_good_only_for_its_query(seller):
    cursor = seller.raw("GET", "/v2/customers?limit=1").json()["cursor"]
    assert seller.raw("GET", f"/v2/customers?limit=1&cursor={cursor}").json().keys() == {"customers"}
    for path in (f"customers?sort_order=DESC&cursor={cursor}", f"refunds?cursor={cursor}", "refunds?cursor=%C3%A9"):
        assert error_of(seller.raw("GET", f"/v2/{path}"))[2] == "INVALID_CURSOR"


def test_a_gift_cards_path_has_one_spelling(seller):
    card = seller.card()
    assert seller.raw("GET", f"/v2/gift-cards/{card.replace(':', '%3A')}").json()["gift_card"]["id"] == card
    assert seller.world.entries("call")[-1].data["path"] == f"/v2/gift-cards/{card}"
