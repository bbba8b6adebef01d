"""The examples and commands that tests/docs does not run, by their page and how they begin, each with its reason."""

_DOCKER = "It needs a Docker engine. tests/deploy performs the same steps as local processes."
_INDEX = "It needs a package index."

NOT_RUN = {
    ("README.md", "make "): "Long targets. `.ci/run` runs `make test`, in which tests/acme plays the rehearsal.",
    ("README.md", "docker compose"): _DOCKER,
    ("README.md", "pip install"): f"{_INDEX} scripts/check_install.sh installs from a wheel and from git.",
    ("docs/architecture.md", " scenario steps"): "A diagram.",
    ("docs/deploy.md", "docker compose"): _DOCKER,
    ("docs/deploy.md", 'eval "$(docker compose'): _DOCKER,
    ("docs/deploy.md", "include:"): "tests/deploy/test_compose.py has Compose read it from the page.",
    ("docs/deploy.md", "micromamba"): _INDEX,
    ("docs/drafting.md", "pip install"): _INDEX,
    ("docs/drafting.md", "greenroom draft brief.txt"): "It needs a model. tests/draft/test_model.py scripts one.",
    ("examples/acme/README.md", "greenroom run  "): "All of Acme is long, and tests/acme plays it.",
    ("examples/bug-gallery/README.md", "greenroom sweep"): "A long sweep, which is `make gallery-correct`.",
    ("examples/bug-gallery/README.md", "GALLERY_BUG="): "A long sweep, which is part of `make gallery`.",
    ("examples/django-djstripe/README.md", ""): f"{_INDEX} tests/real_apps runs it.",
    ("examples/langgraph-approval/README.md", ""): f"{_INDEX} tests/real_apps runs both.",
    ("examples/square-membership/README.md", ""): f"{_INDEX} tests/square_membership runs it.",
}


def listed(page, text):
    """The entries that cover this command or example."""
    return {(where, start) for where, start in NOT_RUN if where == page and text.startswith(start)}
