from textocr.api.common import TaskInfo


class ClientError(Exception):
    """Whatever goes wrong between the client and the workbench."""


class Unavailable(ClientError):
    """No usable answer came. A change may or may not have been made."""


class TaskFailed(ClientError):
    """Background work failed or was cancelled."""

    def __init__(self, what: str, task: TaskInfo) -> None:
        ended = f"failed: {task['error']}" if task["state"] == "failed" else "was cancelled."
        super().__init__(f"{what} {ended}")
        self.task = task


class Refused(ClientError):
    """The workbench said no, and changed nothing. `code` is for programs to tell why."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Invalid(Refused):
    pass


class Unauthorised(Refused):
    pass


class Forbidden(Refused):
    pass


class NotFound(Refused):
    pass


class Conflict(Refused):
    pass


BY_STATUS = {400: Invalid, 401: Unauthorised, 403: Forbidden, 404: NotFound, 409: Conflict}
