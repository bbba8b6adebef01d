from tests.twins.stripe.account import PLAN, ids, refused

TEAM = {"product_data": {"name": "Team"}, "unit_amount": 6000, "currency": "usd", "lookup_key": "team"}


def test_products(api):
    assert api.products.create({"id": "team", "name": "Team"}).id == "team"
    assert refused(api.products.create, {"id": "team", "name": "Team"}).code == "resource_already_exists"
    api.products.update("team", {"active": False})
    assert api.products.retrieve("team").active is False
    assert ids(api.products.list({"active": True})) == ["prod_pro"]
    assert ids(api.products.list({"ids": ["team"]})) == ["team"]
    assert refused(api.products.update, "team", {"default_price": "price_pro"}).param == "default_price"


def test_prices_and_lookup_keys(api):
    price = api.prices.create(TEAM)
    assert (price.type, api.prices.retrieve(price.id, {"expand": ["product"]}).product.name) == ("one_time", "Team")
    assert "already uses that lookup key" in refused(api.prices.create, TEAM).message
    api.prices.update("price_pro", {"lookup_key": "team", "transfer_lookup_key": True})
    assert ids(api.prices.list({"lookup_keys": ["team"]})) == ["price_pro"]
    assert ids(api.prices.list({"recurring": {"interval": "month"}})) == ["price_pro"]
    assert ids(api.prices.list({"product": price.product})) == [price.id]
    assert refused(api.prices.update, "price_pro", {"unit_amount": 1}).code == "parameter_unknown"
    assert (
        "three years"
        in refused(api.prices.create, TEAM | {"recurring": {"interval": "year", "interval_count": 4}}).message
    )


def test_a_subscription_shows_its_price_as_it_stands(api):
    api.prices.update("price_pro", {"active": False, "metadata": {"contract": "yes"}})
    (item,) = api.subscription_items.list({"subscription": "sub_ana"}).data
    assert item.price.metadata.contract == api.subscriptions.list().data[0].plan.metadata.contract == "yes"
    assert "inactive" in refused(api.subscriptions.create, PLAN).message
    assert api.news() == ["record.changed"]
