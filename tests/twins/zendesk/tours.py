"""Conversations through zenpy that together call every served route and check its result.

`test_tours.py` plays each, and holds the routes that they reach and the answers that they get to the twin and the spec.
"""

import io

import pytest
from zenpy.lib import api_objects as z
from zenpy.lib.exception import APIException, RecordNotFoundException

from tests.twins.zendesk.desk import ANA, BEN, BILLING, MARIA


def ids(records):
    return [record["id"] if isinstance(record, dict) else record.id for record in records]


def sdk(desk, method, path, body=None):
    """A route that zenpy has no method for, through its session and its handling of errors."""
    api = desk.zenpy.tickets
    url = f"{desk.world.env['ZENDESK_BASE_URL']}/api/v2{path}"
    response = api._call_api(getattr(api.session, method.lower()), url, **({"json": body} if body else {}))
    return response.json() if response.content else None


def get(desk, path):
    """What the answer holds under its first key."""
    return next(iter(sdk(desk, "GET", path).values()))


def results(desk, job):
    assert job.status == "queued"
    polled = desk.zenpy.job_status(id=job.id)
    assert polled.status == "completed"
    return polled.results


def opened(desk, **fields):
    return desk.zenpy.tickets.create(z.Ticket(subject="Cancel", description="Card 4242", **fields)).ticket


def tickets(desk):
    api = desk.zenpy.tickets
    ticket = opened(desk, requester_id=ANA, email_ccs=[{"user_id": BEN}], followers=[{"user_id": MARIA}])
    ticket.assignee_id, ticket.comment = MARIA, z.Comment(body="Looking")
    audit = api.update(ticket).audit
    assert (api(id=1).status, ids(api()), ids(api(ids=[1, 9])), get(desk, "/tickets/count")["value"]) == (
        "open",
        [1],
        [1],
        1,
    )
    users = desk.zenpy.users
    assert ids(users.requested(ANA)) == ids(users.assigned(MARIA)) == ids(users.cced(BEN)) == [1]
    assert ids(get(desk, f"/users/{MARIA}/tickets/followed")) == [1]
    people = [ids(get(desk, f"/tickets/1/{name}")) for name in ("collaborators", "email_ccs", "followers")]
    assert people == [[BEN, MARIA], [BEN], [MARIA]]
    assert ids(api.audits(1))[-1] == ids(api.audits())[-1] == get(desk, f"/tickets/1/audits/{audit.id}")["id"]
    assert get(desk, "/tickets/1/audits/count")["value"] == get(desk, "/tickets/1/comments/count")["value"] == 2
    first, second = api.comments(1)
    assert api.comment_redact(1, first.id, "4242").body == api(id=1).description == "Card ▇▇▇▇"
    sdk(desk, "PUT", f"/tickets/1/comments/{second.id}/make_private")
    assert [comment.public for comment in api.comments(1)] == [True, False]
    assert (
        ids(desk.zenpy.search(type="ticket", cc=BEN)) == ids(desk.zenpy.search_export("Cancel", type="ticket")) == [1]
    )
    assert get(desk, "/search/count?query=status:open") == 1


def deleting(desk):
    api = desk.zenpy.tickets
    made = [opened(desk) for _ in range(4)]
    api.delete(made[0])
    assert ids(results(desk, api.delete(made[1:]))) == [2, 3, 4]
    assert (ids(api.deleted()), ids(api())) == ([1, 2, 3, 4], [])
    api.restore(made[0])
    sdk(desk, "PUT", "/deleted_tickets/restore_many?ids=2")
    sdk(desk, "DELETE", "/deleted_tickets/3")
    api.permanently_delete([made[3]])
    assert (ids(api.deleted()), ids(api()), len(list(api.comments(1)))) == ([], [1, 2], 1)
    assert [name for name, _ in desk.facts()].count("ticket.opened") == 4


def transfers(desk):
    comments = [{"value": "Old", "created_at": "2020-01-01T00:00:00Z"}, {"value": "Reply", "author_id": MARIA}]
    old = z.Ticket(subject="Old", requester_id=ANA, comments=comments, created_at="2020-01-01T00:00:00Z")
    assert desk.zenpy.ticket_import.create(old).created_at == "2020-01-01T00:00:00Z"
    assert [(c.body, c.author_id) for c in desk.zenpy.tickets.comments(1)] == [("Old", ANA), ("Reply", MARIA)]
    assert ids(results(desk, desk.zenpy.ticket_import.create([z.Ticket(description="Twin", requester_id=ANA)]))) == [2]
    assert ids(results(desk, desk.zenpy.tickets.merge(1, [2]))) == [1]
    assert (desk.ticket(2)["status"], desk.ticket(2)["tags"], desk.mails()) == ("closed", ["closed_by_merge"], [])


def suspended(desk):
    desk.mail(b"From: ana@example.com\r\nAuto-Submitted: auto-replied\r\n\r\nAway")
    [held] = desk.zenpy.suspended_tickets()
    assert desk.zenpy.suspended_tickets(id=held.id).content == "Away"
    desk.zenpy.suspended_tickets.delete(held)
    assert ids(desk.zenpy.suspended_tickets()) == []


def tags(desk):
    organization = desk.zenpy.organizations.create(z.Organization(name="Acme"))
    for name, id in (("users", ANA), ("organizations", organization.id), ("tickets", opened(desk).id)):
        api = getattr(desk.zenpy, name)
        assert (list(api.set_tags(id, ["a", "B"])), list(api.add_tags(id, ["c"]))) == (["a", "b"], ["a", "b", "c"])
        api.delete_tags(id, ["a"])
        assert list(api.tags(id)) == ["b", "c"]
    assert [(tag.name, tag.count) for tag in desk.zenpy.tags()] == [("b", 1), ("c", 1)]


def files(desk):
    api = desk.zenpy.attachments
    upload = api.upload(io.BytesIO(bytes(range(256))), target_name="a b.png", content_type="image/png")
    upload = api.upload(io.BytesIO(b"Receipt"), token=upload.token, target_name="b.txt")
    opened(desk, comment=z.Comment(body="See", uploads=[upload.token]))
    [comment] = desk.zenpy.tickets.comments(1)
    image, text = comment.attachments
    assert (api(id=image.id).size, api.download(image.id).getvalue()) == (256, bytes(range(256)))
    api.redact(1, comment.id, text.id)
    assert (api(id=text.id).file_name, api.download(text.id).getvalue()) == ("redacted.txt", b"")
    dropped = api.upload(io.BytesIO(b"x"), target_name="c.txt").token
    api.delete(dropped)
    for token in (dropped, upload.token):
        with pytest.raises(APIException, match="invalid or has expired"):
            opened(desk, comment=z.Comment(body="See", uploads=[token]))


def users(desk):
    api = desk.zenpy.users
    cy = api.create(z.User(name="Cy", email="cy@example.com"))
    cy.notes = "Moving"
    assert api.update(cy).notes == api(id=cy.id).notes == "Moving"
    assert api.create_or_update(z.User(name="Cyd", email="CY@example.com")).id == cy.id
    assert ids(api.search("cy@example.com")) == ids(api(ids=[cy.id])) == ids(api())[-1:] == [cy.id]
    assert (api.me().role, get(desk, "/users/count")["value"], api.related(cy.id).requested_tickets) == ("admin", 5, 0)
    assert api.delete(cy).active is api(id=cy.id).active is False
    assert cy.id not in ids(api()) + ids(api.search("Cyd"))


def groups(desk):
    api = desk.zenpy.groups
    group = api.create(z.Group(name="Refunds"))
    group.name = "Money"
    assert api.update(group).name == api(id=group.id).name == "Money"
    assert (ids(api())[-1], ids(api.assignable())[-1], get(desk, "/groups/count")["value"]) == (group.id, group.id, 3)
    _memberships(desk, "group", group.id, BILLING, "memberships")
    opened(desk, group_id=group.id)
    api.delete(group)
    assert (api(id=group.id).deleted, group.id in ids(api()), desk.ticket(1)["group_id"]) == (True, False, None)


def organizations(desk):
    api = desk.zenpy.organizations
    acme = api.create(z.Organization(name="Acme", external_id="A1", domain_names=["acme.example"]))
    acme.notes = "Large"
    assert api.update(acme).notes == api(id=acme.id).notes == "Large"
    assert api.create_or_update(z.Organization(name="Acme Inc", external_id="a1")).id == acme.id
    found = [api(), api(ids=[acme.id]), get(desk, "/organizations/search?external_id=a1")]
    found.append(sdk(desk, "GET", "/organizations/autocomplete?name=ac")["organizations"])
    assert [ids(each) for each in found] == [[acme.id]] * 4
    assert get(desk, "/organizations/count")["value"] == 1
    _memberships(desk, "organization", acme.id, None, "organization_memberships")
    ticket = opened(desk, requester=z.User(name="Di", email="di@acme.example"))
    assert (ticket.organization_id, ids(desk.zenpy.tickets.organizations(acme.id))) == (acme.id, [1])
    assert ids(sdk(desk, "GET", "/tickets?include=organizations")["organizations"]) == [acme.id]
    api.delete(acme)
    assert (ids(api()), desk.zenpy.users(id=ticket.requester_id).organization_id) == ([], None)


def _memberships(desk, of, id, former, within):
    api, model = getattr(desk.zenpy, f"{of}_memberships"), getattr(z, f"{of.title()}Membership")
    field = "default_group_id" if of == "group" else "organization_id"
    joined = api.create(model(user_id=MARIA, **{f"{of}_id": id}))
    assert api(id=joined.id).user_id == MARIA
    lists = [api(), getattr(desk.zenpy.users, f"{of}_memberships")(MARIA), get(desk, f"/{of}s/{id}/{within}")]
    assert [ids(each)[-1] for each in lists] == [joined.id] * 3
    assert ids(getattr(desk.zenpy.users, f"{of}s")(MARIA))[-1] == id
    assert ids(getattr(desk.zenpy, f"{of}s").users(id)) == [MARIA]
    sdk(desk, "PUT", f"/users/{MARIA}/{of}_memberships/{joined.id}/make_default")
    assert getattr(desk.zenpy.users(id=MARIA), field) == id
    api.delete(joined)
    assert getattr(desk.zenpy.users(id=MARIA), field) == former


def fields(desk):
    api = desk.zenpy.ticket_fields
    opened(desk)
    field = api.create(z.TicketField(title="Plan", type="tagger", custom_field_options=[{"name": "A", "value": "a"}]))
    field.title = "Tier"
    assert (api.update(field).title, api(id=field.id).raw_title, ids(api())[-1]) == ("Tier", "Tier", field.id)
    assert [option["value"] for option in get(desk, f"/ticket_fields/{field.id}/options")] == ["a"]
    assert get(desk, "/tickets/1")["custom_fields"] == [{"id": field.id, "value": None}]
    api.delete(field)
    assert get(desk, "/tickets/1")["custom_fields"] == []


def requests(desk):
    api = desk.zenpy.requests
    request = api.create(z.Request(subject="Help", comment={"body": "Please"}))
    me = request.requester_id
    assert ids(api()) == ids(api.open()) == ids(get(desk, f"/users/{me}/requests")) == [request.id]
    desk.update(1, assignee_id=MARIA, comment={"body": "Hidden", "public": False})
    request.solved, request.comment = True, {"body": "Thanks"}
    assert api.update(request).status == api(id=1).status == "solved"
    assert [comment.body for comment in api.comments(1)] == ["Please", "Thanks"]
    opened(desk, requester_id=ANA, email_ccs=[{"user_id": me}])
    assert (ids(api.solved()), ids(api.ccd())) == ([1], [2])


def macros(desk):
    api = desk.zenpy.macros
    actions = [
        {"field": "status", "value": "solved"},
        {"field": "comment_value", "value": "Bye {{ticket.requester.name}}"},
    ]
    macro, other, third = (api.create(z.Macro(title=title, actions=actions)) for title in ("Bye", "Other", "Third"))
    other.active = False
    assert (api.update(other).active, api(id=macro.id).title) == (False, "Bye")
    assert ids(get(desk, "/macros/active")) == [macro.id, third.id]
    assert ids(get(desk, "/macros/search?query=oth")) == [other.id]
    assert api.apply(macro.id).ticket.status == "solved"
    effect = desk.zenpy.tickets.show_macro_effect(opened(desk, requester_id=ANA), macro.id)
    assert desk.ticket(1)["status"] == "new"
    desk.zenpy.tickets.update(effect.ticket)
    assert desk.facts()[-1] == ("ticket.solved", "Bye Ana Ruiz")
    api.delete(macro)
    api.delete([other])
    assert ids(api()) == [third.id]


def triggers(desk):
    api, conditions = desk.zenpy.triggers, {"all": [{"field": "update_type", "operator": "is", "value": "Create"}]}
    trigger = api.create(
        z.Trigger(title="Hot", conditions=conditions, actions=[{"field": "priority", "value": "high"}])
    )
    assert (opened(desk).priority, api(id=trigger.id).title, ids(api())[3:]) == ("high", "Hot", [trigger.id])
    trigger.active = False
    api.update(trigger)
    assert (opened(desk).priority, trigger.id in ids(get(desk, "/triggers/active"))) == (None, False)
    api.delete(trigger)
    with pytest.raises(RecordNotFoundException):
        api(id=trigger.id)


def webhooks(desk):
    api = desk.zenpy.webhooks
    fields = {"endpoint": "https://example.com", "http_method": "POST", "request_format": "json", "status": "active"}
    login = {"type": "basic_auth", "add_position": "header", "data": {"username": "me", "password": "hunter22"}}
    webhook = api.create(z.Webhook(name="One", authentication=login, **fields))
    api.update(webhook.id, z.Webhook(name="Two", **fields))
    assert api(id=webhook.id).name == "Two"
    api.patch(z.Webhook(id=webhook.id, name="Three"))
    assert [each.name for each in api.list(filter="thr")] == ["Three"]
    secret = desk.world.env["ZENDESK_WEBHOOK_SECRET"]
    assert api.show_secret(webhook).secret == secret
    api.delete(webhook)
    trace = str([entry.data for entry in desk.world.entries()])
    assert (list(api.list()), "hunter22" in trace, secret in trace) == ([], False, False)


def bulk(desk):
    for name, model, field in (
        ("tickets", z.Ticket, "subject"),
        ("users", z.User, "name"),
        ("organizations", z.Organization, "name"),
    ):
        api, text = getattr(desk.zenpy, name), {"description": "Hi"} if name == "tickets" else {}
        made = list(api(ids=ids(results(desk, api.create([model(**text, **{field: each}) for each in "AB"])))))
        for record in made:
            setattr(record, field, getattr(record, field) + "2")
        assert [row.status for row in results(desk, api.update(made))] == ["Updated"] * 2
        assert [getattr(record, field) for record in api(ids=ids(made))] == ["A2", "B2"]
        assert ids(results(desk, api.delete(made))) == ids(made)
        assert not set(ids(api())) & set(ids(made))
    job = desk.zenpy.users.create_or_update([z.User(name="Anna", email="ana@example.com"), z.User(name="Cy")])
    assert [row.status for row in results(desk, job)] == ["Updated", "Created"]
    assert ids(get(desk, f"/job_statuses/show_many?ids={job.id}")) == [job.id]
    assert len(get(desk, "/job_statuses")) == 10


def exports(desk):
    zenpy = desk.zenpy
    acme = zenpy.organizations.create(z.Organization(name="Acme"))
    for _ in range(3):
        desk.world.advance(61)
        opened(desk)
    assert ids(zenpy.tickets.incremental(start_time=1, paginate_by_time=False, per_page=1)) == [1, 2]
    desk.world.advance(61)
    exported = {
        ticket.id: ticket.status
        for ticket in zenpy.tickets.incremental(start_time=1, paginate_by_time=True, per_page=1)
    }
    assert exported == {1: "new", 2: "new", 3: "new"}
    for by_time in (True, False):
        assert ids(zenpy.users.incremental(start_time=1, paginate_by_time=by_time))[:3] == [ANA, BEN, MARIA]
    assert ids(zenpy.organizations.incremental(start_time=1)) == [acme.id]


TOURS = [tickets, deleting, transfers, suspended, tags, files, users, groups, organizations, fields, requests]
TOURS += [macros, triggers, webhooks, bulk, exports]
