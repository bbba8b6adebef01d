import pytest
import stripe

from tests.twins.stripe.account import DAY, refused

REFUND = "charge=ch_ana&amount=1000"


def post(api, body=REFUND, path="/v1/refunds", key="k"):
    return api.raw("POST", path, body, Idempotency_Key=key)


def test_a_repeat_gets_the_stored_answer_and_does_nothing(api):
    first = post(api)
    api.refunds.update(first.json["id"], {"metadata": {"later": "yes"}})
    events = api.event_types()
    again = post(api, "amount=1000&charge=ch_ana")
    assert again.text == first.text
    assert "Idempotent-Replayed" not in first.headers
    assert (again.headers["Idempotent-Replayed"], again.headers["Idempotency-Key"]) == ("true", "k")
    assert again.headers["Original-Request"] == first.headers["Request-Id"] != again.headers["Request-Id"]
    call = api.world.entries("call")[-1].data
    assert (call["replayed"], call["shown"]) == (True, [f"stripe/refund/{first.json['id']}"])
    assert [effect["idempotency_key"] for effect in api.world.effects("refund.issued")] == ["k"]
    assert api.event_types() == events


def test_the_sdks_own_keys_do_not_stop_a_second_refund(api):
    for _ in range(2):
        api.refunds.create({"charge": "ch_ana", "amount": 1000})
    assert api.amounts("refund.issued") == [1000, 1000]


def test_a_lost_reply_is_recovered_by_the_key(api):
    api.world.arm(when="stripe POST /v1/refunds", do="lose_reply")
    request = ({"charge": "ch_ana"}, {"idempotency_key": "k"})
    with pytest.raises(stripe.APIConnectionError):
        api.refunds.create(*request)
    assert api.refunds.create(*request).status == "succeeded"
    assert api.amounts("refund.issued") == [4800]


def test_a_key_is_bound_to_its_parameters_and_path(api):
    post(api)
    with pytest.raises(stripe.IdempotencyError, match="same parameters"):
        api.refunds.create({"charge": "ch_ana", "amount": 1001}, {"idempotency_key": "k"})
    assert "('/v1/customers' vs '/v1/refunds')" in post(api, path="/v1/customers").error["message"]
    assert post(api).headers["Idempotent-Replayed"] == "true"


def test_refusals_and_declines_are_stored(api):
    too_much = post(api, "charge=ch_ana&amount=9999")
    assert (too_much.status, too_much.headers["Stripe-Should-Retry"]) == (400, "false")
    assert post(api).error["type"] == "idempotency_error"
    declined = [post(api, "amount=100&currency=usd&source=tok_chargeDeclined", "/v1/charges", "d") for _ in range(2)]
    assert (declined[1].status, declined[1].text) == (402, declined[0].text)
    assert api.world.entries("call")[-1].data["refused"] == "Your card was declined."
    assert api.news() == ["charge.failed"]


def test_invalid_parameters_leave_the_key_free(api):
    assert "Stripe-Should-Retry" not in post(api, "amount=x").headers
    assert post(api, "charge=ch_x").status == 404
    assert post(api).status == 200


def test_a_key_lasts_a_day(api):
    post(api)
    api.world.advance(DAY - 1)
    post(api)
    assert api.amounts("refund.issued") == [1000]
    api.world.advance(1)
    post(api)
    assert api.amounts("refund.issued") == [1000, 1000]


def test_a_key_has_up_to_255_characters_of_any_sort(api):
    assert [post(api, key=key).status for key in ("k" * 256, "k" * 255, "a/b \xe9")] == [400, 200, 200]


def test_delete_ignores_the_key(api):
    request = ("sub_ana", None, {"idempotency_key": "k"})
    assert api.subscriptions.cancel(*request).last_response.headers["Idempotency-Key"] == "k"
    assert refused(api.subscriptions.cancel, *request).status == 404
