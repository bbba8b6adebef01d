"""How the control API says no."""


class Refused(Exception):
    """The message says what is wrong and what to do."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def no_such_run() -> Refused:
    return Refused(404, "There is no run with this id. GET /api/runs lists them.")
