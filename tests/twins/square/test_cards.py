import pytest

from tests.twins.square.seller import SEED, covers, ids, refused


def store(seller, source="cnon:card-nonce-ok", key="k", **card):
    return seller.api.cards.create(idempotency_key=key, source_id=source, card={"customer_id": "ANA"} | card).card


@covers("POST /v2/cards", "GET /v2/cards/{card_id}")
def test_a_stored_card_pays_for_its_customer_only(seller):
    card = store(seller, seller.pay().id, cardholder_name="Ana")
    assert seller.api.cards.get(card.id).card == card and (card.last4, card.enabled) == ("5858", True)
    details = seller.pay(source_id=card.id, customer_id="ANA").card_details
    assert (details.entry_method, details.card.fingerprint) == ("ON_FILE", card.fingerprint)
    with refused("NOT_FOUND", 404):
        seller.pay(source_id=card.id, customer_id="BEN")
    with refused("MISSING_REQUIRED_PARAMETER", field="customer_id"):
        seller.pay(source_id=card.id)


@pytest.mark.parametrize("source", ["cnon:card-nonce-declined", "cnon:gift-card-nonce-ok", "ccof:BEN"])
def test_what_cannot_be_stored(seller, source):
    with refused("INVALID_CARD_DATA"):
        store(seller, source)


@covers("POST /v2/cards/{card_id}/disable", "GET /v2/cards")
def test_a_disabled_card_is_hidden_and_declines(seller):
    cards = seller.api.cards
    assert cards.disable("ccof:ANA").card == cards.disable("ccof:ANA").card
    more = [store(seller, key=str(number), reference_id=str(number)).id for number in range(26)]
    assert len(cards.list(customer_id="ANA").items) == 25 and ids(cards.list(customer_id="ANA")) == more
    assert ids(cards.list(include_disabled=True))[:2] == ["ccof:ANA", "ccof:BEN"]
    assert ids(cards.list(reference_id="3")) == [more[3]]
    with refused("INVALID_CARD"):
        seller.pay(source_id="ccof:ANA", customer_id="ANA")


def test_a_seeded_customers_card_declines_if_the_seed_says_so(open_seller):
    cards = [{"id": "ccof:spare", "card": {"customer_id": "ANA"}}]
    seller = open_seller({"customers": [SEED["customers"][0] | {"card": "declined"}], "cards": cards})
    with refused("GENERIC_DECLINE"):
        seller.pay(source_id="ccof:ANA", customer_id="ANA")
    assert seller.pay(source_id="ccof:spare", customer_id="ANA").status == "COMPLETED"
