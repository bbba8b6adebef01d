volatile:
  - {field: job_status.message, why: It holds the time at which a queue got to the job.}
  - {field: ["*.content_url", "*.mapped_content_url"], why: A link with a random token.}
  - {field: signing_secret.secret, why: Random.}
  - {field: "*.encoded_id", why: Derived from the id by a secret of Zendesk's.}
account:
  - {field: ["user.*time_zone", "users.*time_zone", user.locale, user.locale_id], why: The defaults of the recorded account.}
  - {field: "*.metadata.system", why: "The recorded client's name, address and place."}
  - {field: [macro.position, trigger.position], why: It depends on the rules that the recorded account already had.}
  - {field: request.ticket_form_id, why: The recorded account had no ticket forms.}
gaps:
  - name: jobs take no time
    route: GET /api/v2/job_statuses/{id}
    field: [job_status.status, job_status.progress, job_status.results, job_status.message]
    why: >-
      The first poll finds a job completed, where Zendesk may still say queued or working. The seed's `lag.job` gives
      those answers, but a recording does not say how long its jobs took.
  - name: no mail to agents
    route: POST /api/v2/tickets
    field: [audit.events, audit.events.via.source.from.revision_id]
    why: The audit lacks the events of Zendesk's triggers that mail agents, and a stock trigger is always at its first revision.
  - name: a comment's via names no recipient
    route: [POST /api/v2/tickets, "GET /api/v2/tickets/{id}/comments"]
    field: ["audit.via.source.to.*", "comments.via.source.to.*"]
    why: Newer recordings name who was mailed there, and older ones do not.
  - name: the recorded account's ticket settings
    route: [POST /api/v2/tickets, POST /api/v2/imports/tickets]
    field: [ticket.custom_fields, ticket.fields, ticket.satisfaction_rating, ticket.ticket_form_id]
    why: The twin's account lacks that account's custom fields, has no satisfaction ratings, and always has a form.
  - name: two_factor_auth_enabled is never null
    route: "* /api/v2/users*"
    field: user.two_factor_auth_enabled
    why: The recordings have both null and false for a new user.
  - name: a name that was anonymised in answers only
    route: "* /api/v2/users/{id}"
    field: user.name
    why: One user is renamed to a text that the recording kept in the request and replaced in every answer.
  - name: no collision between calls at one moment
    route: [POST /api/v2/imports/tickets, "GET /api/v2/users/{id}/tickets/requested", "DELETE /api/v2/users/{id}"]
    field: ["(status)", count, tickets, tickets.id, tickets.url, tickets.*fields, tickets.satisfaction_rating, tickets.ticket_form_id]
    why: >-
      Zendesk refused two of three imports that made one requester at once, with a 409. The twin takes calls in turn, so
      the user has three tickets. It also refuses to delete a requester of open tickets, which Zendesk allowed in 2015.
