"""Exit codes. Of these, only `FAILED` is worth a scheduler's retry."""

from mishear.errors import MishearError

BAD_INPUT = 1
BAD_USAGE = 2
FAILED = 3
UNDER_THRESHOLD = 4
INTERRUPTED = 130
PIPE_CLOSED = 141


def exit_code(error: BaseException) -> int:
    match error:
        case MishearError():
            return BAD_INPUT
        case KeyboardInterrupt():
            return INTERRUPTED
        case BrokenPipeError():
            return PIPE_CLOSED
    return FAILED
