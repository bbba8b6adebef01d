"""Every module that has routes. Each declares them when it is imported."""

from greenroom_zendesk import (
    audits,
    bulk,
    comment_routes,
    end_user_requests,
    exports,
    groups,
    jobs,
    macros,
    membership_routes,
    organizations,
    search,
    set_aside,
    tags,
    ticket_fields,
    ticket_transfers,
    tickets,
    triggers,
    uploads,
    user_routes,
    webhook_settings,
)

MODULES = (
    *(tickets, comment_routes, audits, tags, ticket_fields, ticket_transfers, set_aside, end_user_requests, uploads),
    *(user_routes, groups, organizations, membership_routes),
    *(macros, triggers, webhook_settings, bulk, jobs, search, exports),
)
