setups:
  message:
    - {post: /api/conversations.create, form: {name: "probe-${unique}"}, save: made}
    - post: /api/chat.postMessage
      form: {channel: "${made.channel.id}", text: Hello, blocks: '[{"type": "divider"}]'}
      save: posted
probes:
  - name: a message must say something
    evidence: spec
    source: chat.postMessage
    steps:
      - use: channel
      - post: /api/chat.postMessage
        form: {channel: "${made.channel.id}"}
        expect: {error: no_text}
  - name: markdown_text goes with no other text
    evidence: spec
    source: chat.postMessage
    steps:
      - use: channel
      - post: /api/chat.postMessage
        form: {channel: "${made.channel.id}", text: a, markdown_text: b}
        expect: {error: markdown_text_conflict}
  - name: a repeated post is a second message
    evidence: inferred
    source: No method takes an idempotency key
    steps:
      - use: message
      - post: /api/chat.postMessage
        form: {channel: "${made.channel.id}", text: Hello, blocks: '[{"type": "divider"}]'}
        expect: {ts: {not: "${posted.ts}"}, ok: true}
  - name: an update with text alone removes the blocks
    evidence: docs
    source: chat.update
    steps:
      - use: message
      - post: /api/chat.update
        form: {channel: "${made.channel.id}", ts: "${posted.ts}", text: New}
        expect: {message.text: New, message.blocks: {absent: true}}
  - name: a deleted message cannot be updated
    evidence: spec
    source: chat.update
    steps:
      - use: message
      - post: /api/chat.delete
        form: {channel: "${made.channel.id}", ts: "${posted.ts}"}
        expect: {ts: "${posted.ts}"}
      - post: /api/chat.update
        form: {channel: "${made.channel.id}", ts: "${posted.ts}", text: New}
        expect: {error: message_not_found}
  - name: a thread lists its parent first
    evidence: docs
    source: conversations.replies
    steps:
      - use: message
      - post: /api/chat.postMessage
        form: {channel: "${made.channel.id}", text: Reply, thread_ts: "${posted.ts}"}
        expect: {ok: true}
      - post: /api/conversations.replies
        form: {channel: "${made.channel.id}", ts: "${posted.ts}"}
        expect: {messages.0.reply_count: 1, messages.1.text: Reply}
  - name: history leaves out its bounds
    evidence: docs
    source: conversations.history
    steps:
      - use: message
      - post: /api/conversations.history
        form: {channel: "${made.channel.id}", oldest: "${posted.ts}"}
        expect: {messages: {length: 0}}
      - post: /api/conversations.history
        form: {channel: "${made.channel.id}", oldest: "${posted.ts}", inclusive: "true"}
        expect: {messages: {length: 1}}
  - name: an empty text object is refused with its place
    evidence: inferred
    source: Error replies that users have published
    steps:
      - use: channel
      - post: /api/chat.postMessage
        form: {channel: "${made.channel.id}", blocks: '[{"type": "header", "text": {"type": "plain_text", "text": ""}}]'}
        expect: {error: invalid_blocks, errors: {contains: "must be more than 0 characters [json-pointer:/blocks/0/text/text]"}}
  - name: a scheduled message has an id and no ts
    evidence: spec
    source: chat.scheduleMessage
    steps:
      - use: channel
      - post: /api/chat.scheduleMessage
        form: {channel: "${made.channel.id}", text: Later, post_at: "${now + 3600}"}
        expect: {scheduled_message_id: {matches: "^Q"}, ts: {absent: true}}
      - post: /api/chat.scheduleMessage
        form: {channel: "${made.channel.id}", text: Late, post_at: 1000000000}
        expect: {error: time_in_past}
  - name: a message is scheduled at most 120 days ahead
    evidence: docs
    source: chat.scheduleMessage
    steps:
      - use: channel
      - post: /api/chat.scheduleMessage
        form: {channel: "${made.channel.id}", text: Later, post_at: "${now + 10500000}"}
        expect: {error: time_too_far}
  - name: a reaction is added once
    evidence: spec
    source: reactions.add
    steps:
      - use: message
      - post: /api/reactions.add
        form: {channel: "${made.channel.id}", timestamp: "${posted.ts}", name: eyes}
        expect: {ok: true}
      - post: /api/reactions.add
        form: {channel: "${made.channel.id}", timestamp: "${posted.ts}", name: eyes}
        expect: {error: already_reacted}
      - post: /api/reactions.remove
        form: {channel: "${made.channel.id}", timestamp: "${posted.ts}", name: tada}
        expect: {error: no_reaction}
  - name: a message is pinned once
    evidence: spec
    source: pins.add
    steps:
      - use: message
      - post: /api/pins.remove
        form: {channel: "${made.channel.id}", timestamp: "${posted.ts}"}
        expect: {error: no_pin}
      - post: /api/pins.add
        form: {channel: "${made.channel.id}", timestamp: "${posted.ts}"}
        expect: {ok: true}
      - post: /api/pins.add
        form: {channel: "${made.channel.id}", timestamp: "${posted.ts}"}
        expect: {error: already_pinned}
  - name: an unknown emoji is refused
    evidence: spec
    source: reactions.add
    gap: The twin has no list of emoji.
    steps:
      - use: message
      - post: /api/reactions.add
        form: {channel: "${made.channel.id}", timestamp: "${posted.ts}", name: no_such_emoji_at_all}
        expect: {error: invalid_name}
