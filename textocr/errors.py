import errno


class InputError(Exception):
    """What a user gave cannot be used. The message names the cause and is shown as it is."""


def is_out_of_room(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
