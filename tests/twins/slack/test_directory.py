"""Conversations, their history, and users."""

import base64
import json

import pytest

from tests.support import SHARED
from tests.twins.slack.helpers import BOT, error, texts


def ids(items):
    return [item["id"] for item in items]


def test_conversations_are_listed_by_type_and_by_what_the_bot_can_see(slack):
    direct = slack.conversations_open(users="USAM")["channel"]["id"]
    public = slack.conversations_list()["channels"]
    assert [(one["name"], one["is_member"], one["num_members"]) for one in public] == [
        ("old", True, 3),
        ("outside", False, 1),
        ("approvals", True, 3),
    ]
    assert ids(slack.conversations_list(exclude_archived=True)["channels"]) == ["COUTSIDE", "CAPPROVALS"]
    assert ids(slack.conversations_list(types=["private_channel", "im"])["channels"]) == ["CFINANCE", direct]
    assert error(slack.conversations_list, types="group") == "invalid_types"
    assert ids(slack.users_conversations()["channels"]) == ["COLD", "CAPPROVALS"]
    assert ids(slack.users_conversations(user="UMARIA", types="private_channel")["channels"]) == ["CFINANCE"]


def test_cursors_name_the_next_item_and_end_empty(slack):
    pages = [(ids(page["channels"]), page["response_metadata"]) for page in slack.conversations_list(limit=2)]
    cursor = base64.b64encode(b"team:CAPPROVALS").decode()
    assert pages == [(["COLD", "COUTSIDE"], {"next_cursor": cursor}), (["CAPPROVALS"], {"next_cursor": ""})]
    everyone = [ids(page["members"]) for page in slack.users_list(limit=2)]
    assert everyone == [["USLACKBOT", "USAM"], ["UGONE", "UMARIA"], [BOT]]
    members = [page["members"] for page in slack.conversations_members(channel="CAPPROVALS", limit=2)]
    assert members == [[BOT, "UMARIA"], ["USAM"]]
    assert len(slack.users_list(limit=-3)["members"]) == 5


def test_bad_cursors(slack):
    forged = [base64.b64encode(raw).decode() for raw in (b"user:UNONE", b"team:CNONE", b"next_ts:soon", b"\xff")]
    listings = [slack.users_list, slack.conversations_list, slack.conversations_members, slack.conversations_history]
    for listing in listings:
        assert {error(listing, channel="CAPPROVALS", cursor=cursor) for cursor in (*forged, "é")} == {"invalid_cursor"}


def test_info(slack):
    channel = slack.conversations_info(channel="CFINANCE", include_num_members=True, include_locale=True)["channel"]
    assert (channel["is_private"], channel["num_members"], channel["locale"]) == (True, 2, "en-US")
    assert "members" not in channel
    assert {error(slack.conversations_info, channel=id) for id in ("CSECRET", "approvals")} == {"channel_not_found"}


def test_joining_lets_the_bot_read_and_post(world, slack, post):
    assert error(slack.conversations_history, channel="COUTSIDE") == "not_in_channel"
    assert slack.conversations_join(channel="COUTSIDE")["channel"]["is_member"]
    assert slack.conversations_join(channel="COUTSIDE")["warning"] == "already_in_channel"
    assert [effect["kind"] for effect in world.effects()] == ["channel"]
    assert post(channel="outside")["ok"]
    assert error(slack.conversations_join, channel="COLD") == "is_archived"
    assert error(slack.conversations_join, channel="CFINANCE") == "method_not_supported_for_channel_type"


def test_opening_direct_conversations(slack, post):
    assert error(slack.conversations_open, users="UMARIA", prevent_creation=True) == "channel_not_found"
    id = slack.conversations_open(users=["UMARIA"])["channel"]["id"]
    again = slack.conversations_open(channel=id, return_im=True)
    assert (again["already_open"], again["channel"]["user"], post(channel="UMARIA")["channel"]) == (True, "UMARIA", id)
    group = slack.conversations_open(users="UMARIA,USAM")["channel"]
    assert group["is_mpim"]
    assert slack.conversations_open(users="USAM, UMARIA")["channel"]["id"] == group["id"]
    for sent, code in [
        ({"users": ""}, "users_list_not_supplied"),
        ({"users": "maria"}, "user_not_found"),
        ({"users": "UGONE"}, "user_disabled"),
        ({"users": list("abcdefghi")}, "too_many_users"),
        ({"channel": "CAPPROVALS"}, "method_not_supported_for_channel_type"),
    ]:
        assert error(slack.conversations_open, **sent) == code


def test_history_is_bounded_and_paged(world, slack, post):
    stamps = [post(text=str(number))["ts"] for number in range(5)]
    between = {"channel": "CAPPROVALS", "oldest": stamps[1], "latest": stamps[3]}
    assert texts(slack.conversations_history(**between)) == ["2"]
    assert world.entries("call")[-1].data["shown"] == [f"slack/message/CAPPROVALS:{stamps[2]}"]
    assert texts(slack.conversations_history(**between, inclusive=True)) == ["3", "2", "1"]
    pages = [(texts(page), page["has_more"]) for page in slack.conversations_history(channel="CAPPROVALS", limit=3)]
    assert pages == [(["4", "3", "2"], True), (["1", "0"], False)]
    assert error(slack.conversations_history, channel="CAPPROVALS", oldest="today") == "invalid_ts_oldest"
    assert error(slack.conversations_history, channel="CAPPROVALS", latest="-1") == "invalid_ts_latest"


def test_history_shows_a_metadata_payload_only_when_asked(slack, post):
    metadata = {"event_type": "case", "event_payload": {"key": "k"}}
    post(metadata=metadata)
    asked, unasked = (
        slack.conversations_history(channel="CAPPROVALS", include_all_metadata=on) for on in (True, False)
    )
    assert (asked["messages"][0]["metadata"], unasked["messages"][0]["metadata"]) == (metadata, {"event_type": "case"})


def test_replies_are_bounded_and_paged(slack, post):
    thread = {"channel": "CAPPROVALS", "ts": post(text="0")["ts"]}
    stamps = [post(text=text, thread_ts=thread["ts"])["ts"] for text in "123"]
    assert [texts(page) for page in slack.conversations_replies(**thread, limit=2)] == [["0", "1"], ["2", "3"]]
    assert texts(slack.conversations_replies(**thread, oldest=stamps[1])) == ["0", "3"]
    assert error(slack.conversations_replies, channel="CAPPROVALS", ts="1.2") == "thread_not_found"


def test_users(slack):
    maria = slack.users_info(user="UMARIA")["user"]
    assert (maria["name"], maria["real_name"], maria["profile"]["email"]) == ("maria", "Maria Sol", "Maria@example.com")
    assert slack.users_lookupByEmail(email="maria@EXAMPLE.com")["user"] == maria
    assert slack.users_profile_get(user="UMARIA")["profile"] == maria["profile"]
    assert slack.users_info(user=BOT, include_locale=True)["user"]["locale"] == "en-US"
    assert slack.users_info(user="UGONE")["user"].keys().isdisjoint(["real_name", "tz", "is_admin"])
    assert error(slack.users_info, user="maria") == "user_not_found"
    for email in ("nobody@example.com", "gone@example.com"):
        assert error(slack.users_lookupByEmail, email=email) == "users_not_found"


def test_a_repeated_listing_has_the_same_answer(world, slack):
    before = slack.users_list().data
    world.advance(10)
    assert slack.users_list().data == before


def test_a_channel_has_the_fields_that_slack_was_recorded_to_send(slack):
    recording = SHARED / "data/slack/recorded.jsonl"
    if not recording.exists():
        pytest.skip("Slack's recordings are not on this machine")
    calls = [json.loads(line) for line in recording.read_text().splitlines()]
    recorded = next(call["response"] for call in calls if call["cassette"] == "conversations_setTopic_paginated")
    assert slack.conversations_list()["channels"][0].keys() == recorded["channels"][0].keys()
