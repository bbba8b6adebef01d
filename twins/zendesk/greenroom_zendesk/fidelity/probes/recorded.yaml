setups:
  plain:
    - {post: /api/v2/tickets, json: {ticket: {subject: Cancel, comment: {body: Please}}}, status: 201, save: made}
probes:
  - name: a plain ticket is new, public and unassigned
    evidence: recorded
    steps:
      - post: /api/v2/tickets
        json: {ticket: {subject: test, description: test}}
        status: 201
        expect: {ticket.status: new, ticket.priority: null, ticket.assignee_id: null, ticket.is_public: true, ticket.via.channel: api, ticket.raw_subject: test}
        expect_headers: {location: {contains: /api/v2/tickets/}}
        recorded: zenpy/TestTicketCreateUpdateDelete.test_single_object_creation-create-single#0
  - name: a create's audit begins with its comment
    evidence: recorded
    steps:
      - post: /api/v2/tickets
        json: {ticket: {subject: test, description: test}}
        status: 201
        expect: {audit.events.0.type: Comment, audit.events.0.public: true, audit.events.1.field_name: subject, audit.events.2.value: {type: string}}
        recorded: zenpy/TestTicketCreateUpdateDelete.test_single_object_creation-create-single#0
  - name: an update ignores the description
    evidence: recorded
    steps:
      - post: /api/v2/tickets
        json: {ticket: {subject: test, description: test}}
        status: 201
        save: made
      - put: /api/v2/tickets/${made.ticket.id}
        json: {ticket: {subject: Other, description: Other}}
        expect: {ticket.description: test, audit.events.0.type: Change, audit.events.0.previous_value: test}
        recorded: zenpy/TestTicketCreateUpdateDelete.test_single_object_update-update-single#1
  - name: a deleted ticket can be restored
    evidence: recorded
    steps:
      - use: plain
      - delete: /api/v2/tickets/${made.ticket.id}
        status: 204
        recorded: zenpy/TestDeletedTickets.test_delete_and_restore#1
      - put: /api/v2/deleted_tickets/${made.ticket.id}/restore
        expect: {.: {equals: {}}}
        recorded: zenpy/TestDeletedTickets.test_delete_and_restore#2
      - get: /api/v2/tickets/${made.ticket.id}
        expect: {ticket.status: new}
        recorded: zenpy/TestDeletedTickets.test_delete_and_restore#3
  - name: an unknown ticket is RecordNotFound
    evidence: recorded
    steps:
      - delete: /api/v2/tickets/9223372036854775807
        status: 404
        expect: {error: RecordNotFound, description: Not found}
        recorded: zenpy/TestTicketCreateUpdateDelete.test_single_delete_raises_recordnotfoundexception-recordnotfound-delete#0
  - name: a bulk create is a 200 with a queued job
    evidence: recorded
    steps:
      - post: /api/v2/tickets/create_many
        json: {tickets: [{subject: test, description: test}]}
        save: job
        expect: {job_status.status: queued, job_status.results: null, job_status.id: {matches: "^V3-[0-9a-f]{32}$"}}
        recorded: zenpy/TestDeletedTickets.test_pagination#0
      - get: /api/v2/job_statuses/${job.job_status.id}
        within: 60s
        expect: {job_status.status: completed, job_status.results.0.index: 0, job_status.message: {matches: ^Completed at }}
        recorded: zenpy/TestDeletedTickets.test_pagination#1
  - name: a user needs only a name
    evidence: recorded
    steps:
      - post: /api/v2/users
        json: {user: {id: "", name: testUser}}
        status: 201
        expect: {user.role: end-user, user.email: null, user.active: true, user.verified: false}
        recorded: zenpy/TestUserCreateUpdateDelete.test_single_object_creation-create-single#0
  - name: deleting a user answers with the user
    evidence: recorded
    steps:
      - post: /api/v2/users
        json: {user: {name: testUser}}
        status: 201
        save: made
      - delete: /api/v2/users/${made.user.id}
        status: 200
        expect: {user.active: false}
        recorded: zenpy/TestUserCreateUpdateDelete.test_multiple_update_single_object-tearDown#0
  - name: a new organization shares nothing
    evidence: recorded
    steps:
      - post: /api/v2/organizations
        json: {organization: {name: "${unique}"}}
        status: 201
        expect: {organization.shared_tickets: false, organization.domain_names: [], organization.external_id: null}
        recorded: zenpy/TestOrganizationCreateUpdateDelete.test_single_object_creation-create-single#0
  - name: a deleted group can still be read
    evidence: recorded
    steps:
      - post: /api/v2/groups
        json: {group: {name: "${unique}"}}
        status: 201
        save: made
      - delete: /api/v2/groups/${made.group.id}
        status: 204
      - get: /api/v2/groups/${made.group.id}
        expect: {group.deleted: true}
        recorded: ruby/ZendeskAPI_Group/deletion/should_be_destroyable#1
  - name: a field's description is its title unless given
    evidence: recorded
    steps:
      - post: /api/v2/ticket_fields
        json: {ticket_field: {title: I AM A TEST, type: text}}
        status: 201
        expect: {ticket_field.description: I AM A TEST, ticket_field.position: 9999, ticket_field.removable: true}
        recorded: zenpy/TestTicketFieldCreateUpdateDelete.test_single_object_creation-create-single#0
  - name: a macro shows only what it would change
    evidence: recorded
    steps:
      - post: /api/v2/macros
        json: {macro: {title: Solve, actions: [{field: status, value: solved}]}}
        status: 201
        save: made
      - get: /api/v2/macros/${made.macro.id}/apply
        expect: {result.ticket: {equals: {status: solved, fields: null}}}
        recorded: ruby/ZendeskAPI_Macro/application/should_be_appliable#0
  - name: a trigger takes its conditions at the top level
    evidence: recorded
    steps:
      - post: /api/v2/triggers
        json: {trigger: {title: Open, actions: [{field: status, value: open}], all: [{field: status, operator: less_than, value: solved}]}}
        status: 201
        expect: {trigger.conditions.all.0.operator: less_than, trigger.conditions.any: [], trigger.active: true}
        recorded: zenpy/TestTriggers.test_single_object_creation-create-single#0
  - name: an upload's token may be a bare string
    evidence: recorded
    steps:
      - post: /api/v2/uploads
        query: {filename: README.md}
        text: Read me
        status: 201
        save: sent
        expect: {upload.attachment.file_name: README.md, upload.attachments: {length: 1}}
        recorded: zenpy/TestAttachmentUpload.test_redact_attachment-upload-single#0
      - post: /api/v2/tickets
        json: {ticket: {subject: File, comment: {body: See, uploads: "${sent.upload.token}"}}}
        status: 201
        expect: {audit.events.0.attachments.0.file_name: README.md}
        recorded: zenpy/TestAttachmentUpload.test_redact_attachment-upload-single#1
  - name: a webhook's password is not echoed
    evidence: recorded
    steps:
      - post: /api/v2/webhooks
        json: {webhook: {name: Hook, endpoint: "https://example.com", http_method: GET, request_format: json, status: active, subscriptions: [conditional_ticket_events], authentication: {type: basic_auth, add_position: header, data: {username: me, password: secret}}}}
        status: 201
        save: made
        expect: {webhook.id: {length: 26}, webhook.authentication.data.password: {absent: true}}
        recorded: zenpy/TestWebhooks.test_create_webhook_basic_auth-create_webhook_basic_auth#0
      - get: /api/v2/webhooks/${made.webhook.id}/signing_secret
        expect: {signing_secret.algorithm: SHA256, signing_secret.secret: {type: string}}
        recorded: zenpy/TestWebhooks.test_webhook_show_secret-show-secret#1
  - name: the last page still has a cursor
    evidence: recorded
    steps:
      - get: /api/v2/groups
        query: {page: {size: 100}}
        expect: {meta.has_more: false, meta.after_cursor: {type: string}, links.next: {type: string}}
        recorded: zenpy/TestGroupCreateUpdateDelete.test_values#5
  - name: an unassigned request cannot be solved
    evidence: recorded
    steps:
      - post: /api/v2/requests
        json: {request: {subject: Help, comment: {value: Please}}}
        status: 201
        save: made
      - put: /api/v2/requests/${made.request.id}
        json: {request: {solved: true, comment: {value: Done}}}
        expect: {request.status: new, request.can_be_solved_by_me: false}
        recorded: ruby/ZendeskAPI_Request/update/should_be_savable#0
  - name: a request's update needs a comment
    evidence: recorded
    steps:
      - post: /api/v2/requests
        json: {request: {subject: Help, comment: {value: Please}}}
        status: 201
        save: made
      - put: /api/v2/requests/${made.request.id}
        json: {request: {}}
        status: 406
        expect: {error: CommentRequired}
        recorded: ruby/ZendeskAPI_Request/update/after_save/should_be_findable#0
  - name: an import needs text
    evidence: recorded
    steps:
      - post: /api/v2/imports/tickets
        json: {ticket: {}}
        status: 422
        expect: {error: RecordInvalid, details.base.0.error: BlankValue}
        recorded: ruby/ticket_import_cannot_import#0
