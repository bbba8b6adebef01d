"""How a step fails. The messages are shown to staff, so they hold no credential or address."""


class Refused(Exception):
    """Trying again will not help."""


class Unavailable(Exception):
    """Trying again may help. The call may or may not have taken effect."""

    def __init__(self, reason: str, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


def http_failure(vendor: str, status: int, code: str | None, retry_after: str | None) -> Refused | Unavailable:
    reason = f"{vendor} answered {status}" + (f" ({code})" if code else "")
    if status in (408, 409, 429) or status >= 500:
        return Unavailable(reason, float(retry_after) if retry_after and retry_after.isdecimal() else 0.0)
    return Refused(reason)
