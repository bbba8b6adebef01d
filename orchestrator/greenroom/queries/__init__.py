"""Questions about stored traces, the same from the command line and the control API."""

from greenroom.queries.case import case_summary
from greenroom.queries.parsing import parse_limit, parse_query
from greenroom.store import QueryError

__all__ = ["QueryError", "case_summary", "parse_limit", "parse_query"]
