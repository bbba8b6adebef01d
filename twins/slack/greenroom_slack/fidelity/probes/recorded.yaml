setups:
  channel:
    - {post: /api/conversations.create, form: {name: "probe-${unique}"}, save: made}
probes:
  - name: a call with no token fails under a 200
    evidence: recorded
    steps:
      - post: /api/auth.test
        headers: {Authorization: ""}
        expect: {ok: false, error: not_authed}
        expect_headers: {content-type: application/json; charset=utf-8}
        recorded: auth_test_error#0
  - name: auth.test names the bot and its user
    evidence: recorded
    steps:
      - post: /api/auth.test
        expect: {user_id: {matches: "^U"}, bot_id: {matches: "^B"}, team_id: {matches: "^T"}, is_enterprise_install: false}
        recorded: 429_error#0
  - name: Slackbot is listed first, and is no bot
    evidence: recorded
    steps:
      - post: /api/users.list
        form: {limit: 1}
        expect:
          members.0.id: USLACKBOT
          members.0.is_bot: false
          members.0.profile.email: {absent: true}
          offset: {type: string}
          response_metadata.next_cursor: {matches: "^dXNlcj"}
        recorded: paginated_users_list#0
  - name: the last page has an empty cursor
    evidence: recorded
    steps:
      - post: /api/users.list
        expect: {response_metadata.next_cursor: "", offset: {absent: true}}
        recorded: paginated_users_list#6
  - name: a deactivated user lacks a zone and roles
    evidence: recorded
    live: false
    seed: {slack: {users: [{id: U0GONE0000, name: gone, deleted: true}]}}
    steps:
      - post: /api/users.info
        form: {user: U0GONE0000}
        expect: {user.deleted: true, user.tz: {absent: true}, user.is_admin: {absent: true}, user.real_name: {absent: true}}
        recorded: users_info#1
  - name: setting a topic answers with the channel
    evidence: recorded
    steps:
      - use: channel
      - post: /api/conversations.setTopic
        form: {channel: "${made.channel.id}", topic: new topic}
        expect:
          channel.topic.value: new topic
          channel.purpose: {equals: {value: "", creator: "", last_set: 0}}
          channel.last_read: {type: string}
        recorded: conversations_setTopic#0
  - name: an upload takes three calls, and is not yet shared when the last answers
    evidence: recorded
    steps:
      - use: channel
      - post: /api/files.getUploadURLExternal
        form: {filename: test.txt, length: 18}
        save: upload
        expect: {file_id: {matches: "^F"}}
        recorded: files_upload_v2_channel_id#0
      - post: ${upload.upload_url}
        text: Test File Contents
        expect: {.: OK - 18}
        recorded: files_upload_v2_channel_id#1
      - post: /api/files.completeUploadExternal
        form: {files: '[{"id": "${upload.file_id}"}]', channel_id: "${made.channel.id}"}
        expect: {files.0.id: "${upload.file_id}", files.0.size: 18, files.0.mimetype: "", files.0.channels: {length: 0}}
        recorded: files_upload_v2_channel_id#2
  - name: a view is checked before its trigger
    evidence: recorded
    steps:
      - post: /api/views.open
        form: {trigger_id: trigger_id, view: "{}"}
        expect:
          error: invalid_arguments
          response_metadata.messages.1: "[ERROR] missing required field: type [json-pointer:/view]"
        recorded: views_open_error#0
