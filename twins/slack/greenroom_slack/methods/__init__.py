"""The Web API methods that are served, a file to a family. Importing a file registers its methods."""

from greenroom_slack.methods import (
    auth,
    chat,
    conversations,
    files,
    history,
    managing,
    reactions,
    scheduling,
    team,
    usergroups,
    users,
    views,
)

__all__ = [
    "auth",
    "chat",
    "conversations",
    "files",
    "history",
    "managing",
    "reactions",
    "scheduling",
    "team",
    "usergroups",
    "users",
    "views",
]
