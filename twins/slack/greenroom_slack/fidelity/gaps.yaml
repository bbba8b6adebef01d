volatile:
  - {field: [auth.team, auth.user], why: The names of the recorded workspace and of its bot.}
  - {field: cache_ts, why: "The twin gives the last change to a user, so that an app that polls can be quiet."}
  - {field: files.permalink_public, why: It holds a random secret.}
  - {field: channel.last_read, why: How far the recorded bot had read.}
  - field: [members.color, user.color, "*.profile.avatar_hash", "*.profile.image_??", "*.profile.image_???"]
    why: Each person's own colour and picture.
  - field: [channels.topic.creator, channels.topic.last_set, channels.purpose.creator, channels.purpose.last_set]
    why: Who wrote a listed channel's topic and purpose, and when, which a seed does not say.
account:
  - field: ["*.profile.image_original", "*.profile.image_1024", "*.profile.is_custom_image"]
    why: There only for those who uploaded a picture.
  - field: ["*.profile.first_name", "*.profile.last_name", "*.profile.always_active", "*.profile.api_app_id"]
    why: There or not by how, and in which year, each recorded user or bot was set up.
  - {field: [members.is_invited_user, user.is_invited_user], why: There only for those who never signed in.}
  - {field: channels.previous_names, why: The history of the recorded channels.}
gaps:
  - name: the bot's own profile is fixed
    route: "* /api/users.list"
    field:
      - members.name
      - "members.*real_name*"
      - "members.tz*"
      - members.updated
      - members.profile.title
      - "members.profile.display_name*"
    why: The twin's bot is always called bot, so the page that lists the recorded bot differs.
  - name: a group message in its old form
    route: ["* /api/conversations.list", "* /api/conversations.info"]
    field:
      - "channel*.is_*"
      - "channel*.*members"
      - "channel*.pending_*"
      - "channel*.unread_count*"
      - "channel*.name_normalized"
      - "channel*.unlinked"
      - "channel*.parent_conversation"
      - "channel*.shared_team_ids"
      - channel.previous_names
      - channel.latest
      - channel.topic.creator
      - channel.purpose.creator
    why: The cassette shows one in the shape of the retired groups methods, and a seed cannot hold a group message.
  - name: a list without its paging
    route: ["* /api/conversations.list", "* /api/users.list"]
    field: response_metadata
    why: Two cassettes lack it. Every other recorded list has it, as the twin's do.
  - name: a user who is half deactivated
    route: "* /api/users.list"
    field:
      - members.presence
      - members.color
      - members.who_can_share_contact_card
      - members.is_admin
      - members.is_email_confirmed
      - "members.is_*owner"
      - "members.is_*restricted"
    why: One cassette shows a user as active, and with a presence, who lacks the fields that every active one has.
