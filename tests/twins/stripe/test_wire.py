import base64

import orjson
import pytest
import stripe

from tests.twins.stripe.account import DAY, PLAN, START, ids, refused

LIVE = "sk_" + "live_" + "51Habcdefghijklmnopqrstuvwx"


def test_the_key_works_as_bearer_and_as_basic(api):
    basic = base64.b64encode(f"{api.key}:".encode()).decode()
    answer = api.raw("GET", "/v1/account", Authorization=f"Basic {basic}")
    assert answer.json["id"] == api.accounts.retrieve_current().id
    assert answer.headers["Request-Id"].startswith("req_")
    assert answer.headers["Stripe-Version"] == stripe.api_version


def test_a_wrong_key_is_refused_and_masked(api):
    with pytest.raises(stripe.AuthenticationError, match=r"Invalid API Key provided: sk_test_\*+wxyz$"):
        api.client("sk_test_abcdefghijklmnopwxyz").customers.list()


@pytest.mark.parametrize("header", [None, "Basic %%%", "Bearer"])
def test_a_missing_key_is_refused(api, header):
    answer = api.raw("GET", "/v1/customers", Authorization=header)
    assert (answer.status, answer.headers["Www-Authenticate"]) == (401, 'Bearer realm="Stripe"')
    assert answer.error["message"].startswith("You did not provide an API key")


@pytest.mark.parametrize("key", [LIVE, LIVE.replace("sk_", "rk_")])
def test_a_live_key_is_refused_and_never_repeated(api, key):
    answer = api.raw("GET", "/v1/customers", Authorization=f"Bearer {key}")
    api.raw("POST", "/v1/customers", f"description={key}&name=a%0A{key}")
    assert answer.status == 401
    assert key[-4:] not in answer.text
    assert key[8:].encode() not in orjson.dumps([entry.data for entry in api.world.entries()])
    recorded = api.world.entries("change")[-1].data["after"]
    assert (recorded["description"], recorded["name"]) == ("[redacted]", "a\n[redacted]")


def test_ordinary_words_are_not_taken_for_live_keys(api):
    api.customers.update("cus_ana", {"description": "task_live_demo and work_live_chat"})
    assert api.world.entries("change")[-1].data["after"]["description"] == "task_live_demo and work_live_chat"


@pytest.mark.parametrize(
    ("path", "body", "code", "param", "message"),
    [
        ("customers", "nope=1", "parameter_unknown", "nope", "Received unknown parameter: nope"),
        ("customers", "invoice_settings[nope]=1", "parameter_unknown", "invoice_settings[nope]", "Received unknown"),
        ("customers", "balance=1.5", "parameter_invalid_integer", "balance", "Invalid integer: 1.5"),
        ("customers", "balance=" + "9" * 30, "parameter_invalid_integer", "balance", "This value must be at most"),
        ("customers", "balance=", "parameter_invalid_empty", "balance", "You passed an empty string for 'balance'"),
        ("customers", "email=ana", "email_invalid", "email", "Invalid email address: ana"),
        ("customers", "name[a]=b", None, "name", "Invalid string"),
        ("customers", "name=a&name[a]=b", None, "name", "Invalid request"),
        ("customers", "metadata[a[b]]=c", None, None, "Invalid parameter name"),
        ("customers", "a" + "[b]" * 16 + "=c", None, None, "Invalid request: a is nested deeper"),
        pytest.param("customers", "a=b&" * 10_001, None, None, "Invalid request: it has more than", id="many"),
        ("products", "", "parameter_missing", "name", "Missing required param: name."),
        ("products", "name=a&active=yes", None, "active", "Invalid boolean: yes"),
        ("charges", "amount=100&currency=dollars", None, "currency", "Invalid currency: dollars."),
        ("refunds", "reason=x", None, "reason", "Invalid reason: must be one of duplicate, fraudulent, or requested_"),
        ("subscriptions", "customer=cus_ana&items[0][price]=x", "resource_missing", "items[0][price]", "No such price"),
    ],
)
def test_bad_parameters_get_stripes_error_and_change_nothing(api, path, body, code, param, message):
    answer = api.raw("POST", f"/v1/{path}", body)
    assert (answer.status, answer.error["type"]) == (400, "invalid_request_error")
    assert (answer.error.get("code"), answer.error.get("param")) == (code, param)
    assert answer.error["message"].startswith(message)
    assert api.world.entries("change") == []
    assert api.world.entries("call")[-1].data["refused"] == answer.error["message"]


def test_an_unknown_id_is_a_404(api):
    answer = api.raw("GET", "/v1/customers/cus_x")
    assert answer.error.pop("request_log_url").endswith(answer.headers["Request-Id"])
    assert answer.error == {
        "type": "invalid_request_error",
        "code": "resource_missing",
        "doc_url": "https://stripe.com/docs/error-codes/resource-missing",
        "message": "No such customer: 'cus_x'",
        "param": "id",
    }


@pytest.mark.parametrize(("method", "path"), [("GET", "/v1/nope"), ("PUT", "/v1/refunds"), ("POST", "/v1/customers/")])
def test_a_route_that_stripe_lacks_is_a_404(api, method, path):
    answer = api.raw(method, path)
    assert answer.status == 404
    assert answer.error["message"].startswith(f"Unrecognized request URL ({method}: {path})")


def test_json_is_refused(api):
    answer = api.raw("POST", "/v1/customers", '{"name": "Bo"}', Content_Type="application/json")
    assert (answer.status, api.news()) == (400, [])


def test_forms_take_every_spelling_of_a_list(api):
    body = "customer=cus_ana&items%5B%5D%5Bprice%5D=price_pro&items[][quantity]=2&expand[]=customer&metadata[0]=a+b"
    made = api.raw("POST", "/v1/subscriptions", body).json
    assert (made["quantity"], made["customer"]["name"], made["metadata"]) == (2, "Ana Ruiz", {"0": "a b"})
    assert api.world.entries("call")[-1].data["params"] == {
        "customer": "cus_ana",
        "items": [{"price": "price_pro", "quantity": "2"}],
        "expand": ["customer"],
        "metadata": {"0": "a b"},
    }


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "named"),
    [
        ("POST", "/v1/payouts", "", {}, "POST /v1/payouts"),
        ("POST", "/v1/subscriptions/sub_ana/migrate", "", {}, "POST /v1/subscriptions/{subscription}/migrate"),
        ("POST", "/v1/customers", "cash_balance[settings]=", {}, "the parameter cash_balance of POST /v1/customers"),
        ("POST", "/v1/subscriptions", "items[0][tax_rates][0]=t", {}, "the parameter items[0][tax_rates] of POST"),
        ("POST", "/v1/subscriptions/sub_ana", "payment_behavior=pending_if_incomplete", {}, "the value pending_if"),
        ("POST", "/v1/payment_methods/pm_card_riskLevelHighest/attach", "customer=cus_ana", {}, "pm_card_riskLevel"),
        ("GET", "/v1/invoices/in_1?expand[]=payment_intent", "", {}, "before basil"),
        ("GET", "/v1/customers/cus_ana?expand[]=cash_balance", "", {}, "cash_balance"),
        ("GET", "/v1/customers", "", {"Stripe_Version": "2024-12-18.acacia"}, "the API version 2024-12-18.acacia"),
        ("GET", "/v1/customers", "", {"Stripe_Version": "2020-08-27"}, "the API version 2020-08-27"),
        ("GET", "/v1/customers", "", {"Stripe_Account": "acct_1"}, "the header Stripe-Account"),
    ],
)
def test_what_the_twin_lacks_is_a_501_that_names_it(api, method, path, body, headers, named):
    answer = api.raw(method, path, body, **headers)
    assert (answer.status, answer.headers["Stripe-Should-Retry"]) == (501, "false")
    assert named in answer.error["message"]
    assert named in api.world.entries("call")[-1].data["unsupported"]
    assert api.world.entries("change") == []


def test_a_call_may_name_its_own_account(api):
    own = api.raw("GET", "/v1/account").json["id"]
    made = api.raw("POST", "/v1/customers", "name=Ana", Stripe_Account=own)
    assert (made.status, made.headers["Stripe-Account"]) == (200, own)
    assert api.raw("GET", f"/v1/customers/{made.json['id']}").json == made.json


def test_versions(api):
    body, basil = "amount=100&currency=usd&payment_method_types[]=card", "2025-03-31.basil"
    answer = api.raw("POST", "/v1/payment_intents", body, Stripe_Version=basil)
    assert (answer.status, answer.headers["Stripe-Version"]) == (200, basil)
    assert api.raw("POST", "/v1/payment_intents", body).error["code"] == "parameter_unknown"
    assert api.raw("GET", "/v1/account", Stripe_Version="new").error["message"] == "Invalid Stripe API version: new"


@pytest.mark.parametrize(
    ("do", "code", "raised", "status", "error"),
    [
        ("rate_limit", None, stripe.RateLimitError, 429, {"code": "rate_limit"}),
        ("server_error", None, stripe.APIError, 500, {"type": "api_error"}),
        ("auth_error", None, stripe.AuthenticationError, 401, {"type": "invalid_request_error"}),
        ("refuse", "charge_disputed", stripe.InvalidRequestError, 400, {"code": "charge_disputed"}),
        ("refuse", "card_declined", stripe.CardError, 402, {"type": "card_error", "decline_code": "generic_decline"}),
        ("refuse", "insufficient_funds", stripe.CardError, 402, {"code": "card_declined"}),
        ("refuse", "lock_timeout", stripe.RateLimitError, 429, {"code": "lock_timeout"}),
        ("refuse", "idempotency_key_in_use", stripe.APIError, 409, {"type": "idempotency_error"}),
    ],
)
def test_faults_take_stripes_shapes(api, do, code, raised, status, error):
    api.world.arm(when="stripe POST /v1/refunds", do=do, code=code)
    with pytest.raises(raised) as caught:
        api.refunds.create({"charge": "ch_ana"}, {"idempotency_key": "k"})
    assert caught.value.http_status == status
    assert error.items() <= caught.value.json_body["error"].items()
    assert api.key not in caught.value.http_body
    assert api.news() == []
    assert api.refunds.create({"charge": "ch_ana"}, {"idempotency_key": "k"}).status == "succeeded"


def test_a_body_over_the_limit_is_a_413_in_stripes_shape(api):
    answer = api.raw("POST", "/v1/customers", "name=a", Content_Length=str(2**31))
    assert (answer.status, answer.error["type"]) == (413, "invalid_request_error")


def test_lists_page_both_ways(open_account):
    names = [f"cus_{n}" for n in range(12)]
    api = open_account(customers=[{"id": id, "email": "a@example.com"} for id in names], subscriptions=[], charges=[])
    for filters in ({}, {"email": "a@example.com"}):
        first = api.customers.list(filters)
        assert (ids(first), first.has_more, first.url) == (names[:1:-1], True, "/v1/customers")
        assert [each.id for each in api.customers.list(filters | {"limit": 5}).auto_paging_iter()] == names[::-1]
        newer = api.customers.list(filters | {"ending_before": "cus_3", "limit": 2})
        assert (ids(newer), newer.has_more) == (["cus_5", "cus_4"], True)
        assert ids(api.customers.list(filters | {"limit": 0})) == ["cus_11"]
    api.customers.delete("cus_2")
    rest = api.customers.list({"email": "a@example.com", "starting_after": "cus_2", "limit": 2})
    assert (ids(rest), rest.has_more) == (["cus_1", "cus_0"], False)
    assert refused(api.customers.list, {"starting_after": "cus_x"}).param == "starting_after"
    assert "both" in refused(api.customers.list, {"starting_after": "cus_1", "ending_before": "cus_3"}).message


def test_lists_filter_by_date_and_refuse_unknown_ids(api):
    moment = START - 2 * DAY
    found = {bound: ids(api.charges.list({"created": {bound: moment}})) for bound in ("gt", "gte", "lt", "lte")}
    assert found == {"gt": [], "gte": ["ch_ana"], "lt": ["ch_1"], "lte": ["ch_ana", "ch_1"]}
    assert ids(api.charges.list({"created": moment})) == ["ch_ana"]
    error = refused(api.charges.list, {"customer": "cus_x"})
    assert (error.status, error.code, error.param) == (400, "resource_missing", "customer")


def test_expand_follows_paths_and_shows_what_it_loads(api):
    expand = ["customer", "latest_invoice.payments", "items.data.price.product", "plan.product", "schedule"]
    subscription = api.subscriptions.retrieve("sub_ana", {"expand": expand})
    assert subscription.latest_invoice.payments.data[0].amount_paid == 4800
    assert subscription["items"].data[0].price.product.name == subscription.plan.product.name == "Pro"
    shown = set(api.world.entries("call")[-1].data["shown"])
    assert {"stripe/subscription/sub_ana", "stripe/customer/cus_ana", "stripe/invoice/in_1"} <= shown
    assert api.subscriptions.retrieve("sub_ana").customer == "cus_ana"
    assert "payments" not in api.invoices.retrieve("in_1")
    assert api.charges.list({"expand": ["data.customer"]}).data[0].customer.name == "Ana Ruiz"
    api.charges.list()
    assert api.world.entries("call")[-1].data["shown"] == ["stripe/charge/ch_ana", "stripe/charge/ch_1"]


def test_a_bad_expansion_is_refused_and_undoes_the_write(api):
    assert refused(api.refunds.list, {"expand": ["charge"]}).message == (
        "This property cannot be expanded (charge). You may want to try expanding 'data.charge' instead."
    )
    deep = PLAN | {"expand": ["latest_invoice.payments.data.payment.payment_intent"]}
    assert refused(api.subscriptions.create, deep).code == "property_expansion_max_depth"
    assert refused(api.refunds.create, {"charge": "ch_ana", "expand": ["amount"]}).status == 400
    assert api.news() == []


def test_metadata_merges_and_has_limits(api):
    def send(metadata):
        return api.customers.update("cus_ana", {"metadata": metadata}).metadata.to_dict()

    send({"a": "1", "b": "2"})
    assert send({"a": "", "c": 3}) == {"b": "2", "c": "3"}
    assert api.customers.update("cus_ana", {"name": "A"}).metadata.to_dict() == {"b": "2", "c": "3"}
    assert "up to 500 characters" in refused(send, {"a": "x" * 501}).message
    assert "up to 40 characters" in refused(send, {"k" * 41: "x"}).message
    assert "up to 50 keys" in refused(send, {f"k{n}": "x" for n in range(49)}).message
    assert send("") == {}
