probes:
  - name: a channel's name is in lower case, and its own
    evidence: spec
    source: conversations.create
    steps:
      - use: channel
      - post: /api/conversations.create
        form: {name: Upper}
        expect: {error: invalid_name_specials}
      - post: /api/conversations.create
        form: {name: "${made.channel.name}"}
        expect: {error: name_taken}
  - name: joining again is a warning
    evidence: spec
    source: conversations.join
    steps:
      - use: channel
      - post: /api/conversations.join
        form: {channel: "${made.channel.id}"}
        expect: {ok: true, warning: already_in_channel}
  - name: an archived channel takes no message
    evidence: spec
    source: conversations.archive
    steps:
      - use: channel
      - post: /api/conversations.archive
        form: {channel: "${made.channel.id}"}
        expect: {ok: true}
      - post: /api/conversations.archive
        form: {channel: "${made.channel.id}"}
        expect: {error: already_archived}
      - post: /api/chat.postMessage
        form: {channel: "${made.channel.id}", text: Hello}
        expect: {error: is_archived}
  - name: the bot neither invites nor kicks itself
    evidence: spec
    source: conversations.invite and conversations.kick
    steps:
      - use: channel
      - post: /api/auth.test
        save: me
        expect: {ok: true}
      - post: /api/conversations.invite
        form: {channel: "${made.channel.id}", users: "${me.user_id}"}
        expect: {error: cant_invite_self}
      - post: /api/conversations.kick
        form: {channel: "${made.channel.id}", user: "${me.user_id}"}
        expect: {error: cant_kick_self}
  - name: the two look-ups of a user fail with different codes
    evidence: spec
    source: users.info and users.lookupByEmail
    steps:
      - post: /api/users.info
        form: {user: U0NOBODY00}
        expect: {error: user_not_found}
      - post: /api/users.lookupByEmail
        form: {email: "${unique}@example.com"}
        expect: {error: users_not_found}
  - name: a bad cursor is refused
    evidence: docs
    source: Pagination
    steps:
      - post: /api/conversations.list
        form: {cursor: nonsense}
        expect: {error: invalid_cursor}
  - name: a user group's name is its own
    evidence: spec
    source: usergroups.create
    steps:
      - post: /api/usergroups.create
        form: {name: "${unique}"}
        expect: {usergroup.id: {matches: "^S"}}
      - post: /api/usergroups.create
        form: {name: "${unique}"}
        expect: {error: name_already_exists}
  - name: a made-up trigger opens nothing
    evidence: spec
    source: views.open
    steps:
      - post: /api/views.open
        form: {trigger_id: 1.2.ab, view: '{"type": "modal", "title": {"type": "plain_text", "text": "A"}, "blocks": []}'}
        expect: {error: invalid_trigger_id}
  - name: the bot's token opens no socket
    evidence: docs
    source: apps.connections.open
    steps:
      - post: /api/apps.connections.open
        expect: {error: not_allowed_token_type}
  - name: a method that Slack lacks
    evidence: spec
    source: The errors that all methods share
    steps:
      - post: /api/chat.postMassage
        expect: {error: unknown_method}
