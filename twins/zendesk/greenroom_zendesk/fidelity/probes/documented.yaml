setups:
  ticket:
    - post: /api/v2/tickets
      json: {ticket: {subject: Cancel, comment: {body: Please}, tags: [a], requester: {name: Ana, email: "${unique}@example.com"}}}
      status: 201
      save: made
probes:
  - name: an assignee makes a new ticket open
    evidence: docs
    source: Ticket statuses
    steps:
      - use: ticket
      - {get: /api/v2/users/me, save: me}
      - {put: "/api/v2/tickets/${made.ticket.id}", json: {ticket: {assignee_id: "${me.user.id}"}}, expect: {ticket.status: open}}
  - name: tags in an update replace the set, and PUT on the tags adds
    evidence: spec
    source: UpdateTicket and the tags of a ticket
    steps:
      - use: ticket
      - {put: "/api/v2/tickets/${made.ticket.id}", json: {ticket: {tags: [b]}}, expect: {ticket.tags: [b]}}
      - {put: "/api/v2/tickets/${made.ticket.id}/tags", json: {tags: [c]}, expect: {tags: [b, c]}}
  - name: a later comment is as public as the first
    evidence: spec
    source: TicketCommentObject, public
    steps:
      - {post: /api/v2/tickets, json: {ticket: {comment: {body: Note, public: false}}}, status: 201, save: made}
      - {put: "/api/v2/tickets/${made.ticket.id}", json: {ticket: {comment: {body: More}}}, expect: {audit.events.0.public: false}}
  - name: a safe update with an old stamp is a conflict
    evidence: spec
    source: TicketObject, safe_update
    steps:
      - use: ticket
      - put: /api/v2/tickets/${made.ticket.id}
        json: {ticket: {subject: Late, safe_update: true, updated_stamp: "2020-01-01T00:00:00Z"}}
        status: 409
  - name: create_or_update matches an address in any case
    evidence: spec
    source: CreateOrUpdateUser
    steps:
      - {post: /api/v2/users/create_or_update, json: {user: {name: Ana, email: "${unique}@example.com"}}, status: 201, save: made}
      - post: /api/v2/users/create_or_update
        json: {user: {name: Anna, email: "${unique}@EXAMPLE.com"}}
        expect: {user.id: "${made.user.id}", user.name: Anna}
  - name: the names of organizations are unique after trimming
    evidence: spec
    source: CreateOrganization
    steps:
      - {post: /api/v2/organizations, json: {organization: {name: "${unique}"}}, status: 201}
      - {post: /api/v2/organizations, json: {organization: {name: " ${unique} "}}, status: 422}
  - name: a closed ticket refuses a comment and takes a follow-up
    evidence: inferred
    source: Integrators' reports of the 422; the spec's via_followup_source_id
    steps:
      - use: ticket
      - {put: "/api/v2/tickets/${made.ticket.id}", json: {ticket: {status: closed}}}
      - put: /api/v2/tickets/${made.ticket.id}
        json: {ticket: {comment: {body: Again}}}
        status: 422
        expect: {details.status.0.description: closed prevents ticket update}
      - post: /api/v2/tickets
        json: {ticket: {comment: {body: Again}, via_followup_source_id: "${made.ticket.id}"}}
        status: 201
        save: next
      - {get: "/api/v2/tickets/${made.ticket.id}", expect: {ticket.followup_ids.0: "${next.ticket.id}"}}
  - name: an idempotency key replays a create and refuses another body
    evidence: inferred
    source: Integrators' quotes of the page on idempotency
    steps:
      - {post: /api/v2/tickets, headers: {Idempotency-Key: "${unique}"}, json: {ticket: {description: A}}, status: 201, save: made}
      - post: /api/v2/tickets
        headers: {Idempotency-Key: "${unique}"}
        json: {ticket: {description: A}}
        status: 201
        expect: {ticket.id: "${made.ticket.id}"}
        expect_headers: {x-idempotency-lookup: hit}
      - {post: /api/v2/tickets, headers: {Idempotency-Key: "${unique}"}, json: {ticket: {description: B}}, status: 400}
  - name: a solved ticket closes after four days
    evidence: inferred
    source: Reports of the stock automation
    live: false
    steps:
      - use: ticket
      - {put: "/api/v2/tickets/${made.ticket.id}", json: {ticket: {status: solved}}}
      - advance: 97h
      - {get: "/api/v2/tickets/${made.ticket.id}", expect: {ticket.status: closed}}
  - name: search trails a write
    evidence: docs
    source: Search, on the time that indexing takes
    live: false
    seed: {lag: {search: 1m}}
    steps:
      - use: ticket
      - {get: /api/v2/search, query: {query: "tags:a"}, expect: {count: 0}}
      - advance: 2m
      - {get: /api/v2/search, query: {query: "tags:a"}, expect: {count: 1}}
  - name: without credentials the caller is anonymous
    evidence: inferred
    source: Integrators' reports
    steps:
      - {get: /api/v2/users/me, headers: {Authorization: ""}, expect: {user.name: Anonymous user}}
      - {get: /api/v2/tickets, headers: {Authorization: ""}, status: 401}
  - name: anyone may open a request without credentials
    evidence: spec
    source: CreateRequest, anonymous requests
    gap: The twin answers no write without credentials.
    steps:
      - post: /api/v2/requests
        headers: {Authorization: ""}
        json: {request: {subject: Help, comment: {body: Please}, requester: {name: Ana}}}
        status: 201
