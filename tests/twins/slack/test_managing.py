"""Changing channels and user groups, and reading the workspace."""

from tests.twins.slack.helpers import BOT, client_of, error, failure


def test_a_channel_is_made_renamed_and_described(slack):
    made = slack.conversations_create(name="case-1", is_private=True)["channel"]
    id = made["id"]
    assert (made["is_private"], made["is_member"], made["creator"]) == (True, True, BOT)
    assert error(slack.conversations_create, name="case-1") == "name_taken"
    assert slack.conversations_rename(channel=id, name="case-2")["channel"]["previous_names"] == ["case-1"]
    assert error(slack.conversations_rename, channel=id, name="Case") == "invalid_name_specials"
    assert slack.conversations_setTopic(channel=id, topic="A & B")["channel"]["topic"]["value"] == "A &amp; B"
    assert slack.conversations_setPurpose(channel=id, purpose="Why")["channel"]["purpose"]["creator"] == BOT
    assert error(slack.conversations_setTopic, channel=id, topic="x" * 251) == "too_long"
    assert error(slack.conversations_setTopic, channel="COUTSIDE", topic="x") == "not_in_channel"
    assert error(slack.conversations_leave, channel=id) == "last_member"


def test_archiving_stops_writes_until_it_is_undone(slack, post):
    slack.conversations_archive(channel="CAPPROVALS")
    assert (error(post), error(slack.conversations_archive, channel="CAPPROVALS")) == (
        "is_archived",
        "already_archived",
    )
    slack.conversations_unarchive(channel="CAPPROVALS")
    assert post()["ok"]
    assert error(slack.conversations_unarchive, channel="CAPPROVALS") == "not_archived"


def test_general_and_other_peoples_channels_are_protected(serve):
    channels = [{"id": "CGENERAL", "name": "general", "creator": "sam"}]
    slack = client_of(serve({"slack": {"users": [{"id": "USAM", "name": "sam"}], "channels": channels}}))
    assert error(slack.conversations_archive, channel="CGENERAL") == "cant_archive_general"
    assert error(slack.conversations_leave, channel="CGENERAL") == "cant_leave_general"
    assert error(slack.conversations_kick, channel="CGENERAL", user="USAM") == "cant_kick_from_general"
    assert error(slack.conversations_rename, channel="CGENERAL", name="all") == "not_authorized"


def test_one_bad_invitation_stops_all_unless_forced(slack):
    def members():
        return slack.conversations_members(channel="CFINANCE")["members"]

    refused = failure(slack.conversations_invite, channel="CFINANCE", users=["USAM", "UMARIA", "UNOBODY"])
    assert [one["error"] for one in refused["errors"]] == ["already_in_channel", "user_not_found"]
    assert members() == [BOT, "UMARIA"]
    slack.conversations_invite(channel="CFINANCE", users=["USAM", "UGONE"], force=True)
    slack.conversations_kick(channel="CFINANCE", user="UMARIA")
    assert members() == [BOT, "USAM"]
    assert error(slack.conversations_kick, channel="CFINANCE", user="UMARIA") == "not_in_channel"


def test_the_bot_leaves_closes_and_marks(slack, post):
    ts = post()["ts"]
    slack.conversations_mark(channel="CAPPROVALS", ts=ts)
    assert slack.conversations_info(channel="CAPPROVALS")["channel"]["last_read"] == ts
    slack.conversations_leave(channel="CAPPROVALS")
    assert error(post) == "not_in_channel"
    assert slack.conversations_leave(channel="CAPPROVALS")["not_in_channel"]
    direct = slack.conversations_open(users="USAM")["channel"]["id"]
    assert [slack.conversations_close(channel=direct).get("already_closed") for _ in range(2)] == [None, True]
    assert [slack.conversations_open(users="USAM").get("already_open") for _ in range(2)] == [None, True]
    assert error(slack.conversations_archive, channel=direct) == "method_not_supported_for_channel_type"


def test_a_user_groups_life(slack, post):
    id = slack.usergroups_create(name="Finance", handle="money", channels=["CAPPROVALS"])["usergroup"]["id"]
    assert error(slack.usergroups_create, name="finance") == "name_already_exists"
    assert error(slack.usergroups_create, name="Other", handle="maria") == "handle_already_exists"
    updated = slack.usergroups_update(usergroup=id, description="Pays")["usergroup"]
    assert (updated["handle"], updated["description"], updated["prefs"]["channels"]) == (
        "money",
        "Pays",
        ["CAPPROVALS"],
    )
    slack.usergroups_users_update(usergroup=id, users=["UMARIA"])
    assert slack.usergroups_users_update(usergroup=id, users="USAM", include_count=True)["usergroup"]["user_count"] == 1
    assert error(slack.usergroups_users_update, usergroup=id, users=["UMARIA", "UGONE"]) == "invalid_users"
    assert slack.usergroups_users_list(usergroup=id)["users"] == ["USAM"]
    assert "users" not in slack.usergroups_list()["usergroups"][0]
    assert post(text="@money", link_names=True)["message"]["text"] == f"<!subteam^{id}|@money>"
    assert slack.usergroups_disable(usergroup=id)["usergroup"]["date_delete"]
    assert slack.usergroups_list()["usergroups"] == []
    assert slack.usergroups_list(include_disabled=True, include_users=True)["usergroups"][0]["users"] == ["USAM"]
    assert slack.usergroups_enable(usergroup=id)["usergroup"]["date_delete"] == 0
    assert error(slack.usergroups_users_list, usergroup="S1") == "no_such_subteam"


def test_the_workspace_describes_itself(slack):
    me = slack.auth_test()
    assert slack.team_info()["team"]["id"] == slack.auth_teams_list()["teams"][0]["id"] == me["team_id"]
    assert slack.bots_info(bot=me["bot_id"])["bot"]["user_id"] == BOT
    assert error(slack.bots_info, bot="B1") == "bot_not_found"
    assert slack.emoji_list()["emoji"] == {}
    slack.users_setPresence(presence="away")
    assert [slack.users_getPresence(user=id)["presence"] for id in (BOT, "USAM")] == ["away", "active"]
    assert error(slack.users_setPresence, presence="busy") == "invalid_presence"
