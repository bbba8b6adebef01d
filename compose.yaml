# `docker compose up` serves Greenroom on PostgreSQL and rehearses the Acme example. See docs/deploy.md.
name: greenroom
include:
  - deploy/compose.yaml
