"""Who is copied on a ticket. Its collaborators are its CCs and its followers together."""

from greenroom_core.records import Record
from greenroom_core.transaction import Transaction
from greenroom_zendesk.kinds import USERS, is_agent
from greenroom_zendesk.ticket_params import Person, TicketParams
from greenroom_zendesk.users import find_user, user_at
from greenroom_zendesk.values import is_address
from greenroom_zendesk.wire.errors import invalid

MOST_CCS = 48


def revised(tx: Transaction, before: Record, params: TicketParams, *, noted: bool) -> Record:
    """The three lists of ids. A person who cannot be found is left out, and a private note leaves the CCs alone."""
    ccs, followers = dict.fromkeys(before["email_cc_ids"]), dict.fromkeys(before["follower_ids"])
    named = params.collaborators
    if params.collaborator_ids is not None and set(params.collaborator_ids) != set(before["collaborator_ids"]):
        named = [*(named or ()), *(Person(id=id) for id in params.collaborator_ids)]
    if named is not None:
        ccs, followers = {}, {}
    for person in (*(named or ()), *(params.additional_collaborators or ())):
        if user := _user(tx, person, create=True):
            (followers if is_agent(user) else ccs)[user["id"]] = None
    for ids, field, changes in ((ccs, "email_cc_ids", params.email_ccs), (followers, "follower_ids", params.followers)):
        if noted and ids is ccs:
            continue
        wanted = [
            (Person(id=c.user_id, email=c.user_email, name=c.user_name), c.action == "put") for c in changes or ()
        ]
        if getattr(params, field) not in (None, before[field]):
            ids.clear()
            wanted = [(Person(id=id), True) for id in getattr(params, field)] + wanted
        for person, put in wanted:
            user = _user(tx, person, create=put and ids is ccs)
            if user and not put:
                ids.pop(user["id"], None)
            elif user and (ids is ccs or is_agent(user)):
                ids[user["id"]] = None
    if len(ccs) > MOST_CCS:
        raise invalid("email_ccs", f"Email CCs: a ticket takes at most {MOST_CCS}", field=("email_ccs",))
    return {"email_cc_ids": list(ccs), "follower_ids": list(followers), "collaborator_ids": list(ccs | followers)}


def _user(tx: Transaction, person: Person, *, create: bool) -> Record | None:
    email = (person.email or "").strip()
    if person.id is not None:
        user = tx.get(USERS, person.id)
    else:
        user = user_at(tx, email, person.name) if create and is_address(email) else find_user(tx, "email", email)
    return user if user and user["active"] else None
