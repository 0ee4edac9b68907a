"""Starts a command. Judging one message bypasses click, whose import takes longer than the job."""

import gc
import os
import sys
from typing import Any, NoReturn

from spamboost.errors import SpamboostError, describe, warn

_OTHER_COMMANDS = {"train", "eval", "classify", "learn", "serve", "info", "help"}
_VALUE_OPTIONS = {"--model": str, "--spam-cutoff": float, "--ham-cutoff": float}
_CLASSIFY_FLAGS = {"--json": "as_json", "--explain": "explain", "--exit-code": "exit_code"}
_EXIT_CODE_ERROR = 3
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main() -> NoReturn:
    arguments = sys.argv[1:]
    # The matrices are sparse, so BLAS threads would only take time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    if "filter" in arguments and (arguments[0] == "filter" or not _OTHER_COMMANDS & {*arguments}):
        arguments.remove("filter")
        status = _filter(arguments)
    else:
        status = _guarded(arguments)
    # Output is flushed. A normal exit would go on to free the models one object at a time.
    os._exit(status)


def _guarded(arguments: list[str]) -> int:
    # To a recipe, 1 and 2 mean ham and unsure, so every error must be 3.
    wants_exit_code = any(argument.startswith("--exit") for argument in arguments)
    try:
        try:
            sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
            sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
            return _run(arguments)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        status = _PIPE_CLOSED
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BaseException as error:
        expected = isinstance(error, SpamboostError | OSError | MemoryError)
        warn(describe(error) if expected else f"internal error, please report it: {describe(error)}")
        status = getattr(error, "status", 1)
    return _EXIT_CODE_ERROR if wants_exit_code else status


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["classify"] and (options := _plain_options(arguments[1:], _CLASSIFY_FLAGS)):
        from spamboost.cli.classify import classify

        return classify(**options)
    from spamboost.cli.commands import run

    return run(arguments)


def _plain_options(arguments: list[str], flags: dict[str, str]) -> dict[str, Any] | None:
    """The options, if all are of the plainest form. Anything else is for click to read or refuse."""
    options: dict[str, Any] = {"paths": []}
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, value = argument.partition("=")
        if argument in flags:
            options[flags[argument]] = True
        elif name in _VALUE_OPTIONS:
            try:
                value = value if equals else next(remaining)
                options[name[2:].replace("-", "_")] = _VALUE_OPTIONS[name](value)
            except (StopIteration, ValueError):
                return None
        elif argument.startswith("-"):
            return None
        else:
            options["paths"].append(argument)
    return options


def _filter(arguments: list[str]) -> int:
    from spamboost.delivery.pipe import pass_through

    if {"--help", "-h"} & {*arguments} and not (waiting := _has_input()):
        return _guarded(["filter", "--help"]) or (os.EX_TEMPFAIL if waiting is None else 0)
    if os.isatty(0):
        warn("filter reads a message from a pipe: try `spamboost filter < mail.txt`")
        return 2
    try:
        return pass_through(lambda raw: _headers(raw, arguments))
    except KeyboardInterrupt:
        return _INTERRUPTED


def _has_input() -> bool | None:
    """Help printed in place of a message would lose it. None if a message may yet come."""
    import stat
    from select import select

    status = os.fstat(0)
    if stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode):
        import fcntl
        import termios

        ready = select([0], [], [], 1)[0]
        return any(fcntl.ioctl(0, termios.FIONREAD, bytes(4))) if ready else None
    return stat.S_ISREG(status.st_mode) and status.st_size > 0


def _headers(raw: bytes, arguments: list[str]) -> list[str]:
    from spamboost.api import load
    from spamboost.delivery.marking import verdict_headers

    options = _plain_options(arguments, {})
    if options is None or options.pop("paths"):
        usage = "it takes only --model FILE, --spam-cutoff P and --ham-cutoff P"
        raise SpamboostError(f"filter cannot read the arguments `{' '.join(arguments)}`: {usage}")
    judge = load(**options)
    return verdict_headers(judge.classify(raw), judge.cutoffs)
