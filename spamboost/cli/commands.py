"""The commands' options and help. Each imports its work only when it runs."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from spamboost import __version__
from spamboost.errors import UsageError
from spamboost.learning.settings import METHODS
from spamboost.verdict.cutoffs import HAM_CUTOFF, SPAM_CUTOFF, Cutoffs

Command = TypeVar("Command", bound=Callable[..., Any])
Paths = tuple[str, ...]

_PATH = click.Path(readable=False)
_POSITIVE = click.IntRange(min=1)
_PLOT_FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


_model = click.option(
    "--model", type=_PATH, metavar="FILE", help="Use this model alone, not yours and the starters."
)
_jobs = click.option("--jobs", type=_POSITIVE, metavar="N", help="Cores to use.  [default: all]")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_cutoffs = _together(
    click.option("--spam-cutoff", default=SPAM_CUTOFF, metavar="P", help="Spam from this probability."),
    click.option("--ham-cutoff", default=HAM_CUTOFF, metavar="P", help="Ham below this probability."),
)
_training = _together(
    click.argument("corpora", nargs=-1, type=_PATH, metavar="[CORPUS]..."),
    click.option("--spam", multiple=True, type=_PATH, help="A message, mbox, Maildir or folder of spam."),
    click.option("--ham", multiple=True, type=_PATH, help="The same, of good mail. Both can be repeated."),
    click.option("--method", type=click.Choice(METHODS), help="How DS is tuned.  [default: logit]"),
    click.option("--rounds", type=click.IntRange(0, 100_000), metavar="N", help="Rounds of boosting."),
    click.option("--stem", metavar="LANG", help="Stem words in this language, such as english; or none."),
)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog=_examples("spamboost classify mail.txt", "spamboost train --ham ~/Maildir --spam ~/Maildir/.Junk"),
    invoke_without_command=True,
)
@click.version_option(__version__, prog_name="spamboost")
@click.pass_context
def spamboost(context: click.Context) -> None:
    """A boosted naive Bayes spam filter for e-mail and SMS."""
    if not context.invoked_subcommand:
        click.echo(context.get_help())


@spamboost.command(
    epilog=_examples("spamboost train texts.csv", "spamboost train --ham ~/Maildir --spam ~/Maildir/.Junk")
)
@_training
@click.option("--replace", is_flag=True, help="Start from nothing, keeping the old model as a backup.")
@_model
@_jobs
def train(method: str | None, rounds: int | None, stem: str | None, **options: Any) -> int:
    """Add messages to a model, and boost over all that it holds.

    A CORPUS is a table of labels and texts. With no messages named, it is the SMS Spam Collection.
    """
    from spamboost.cli import update
    from spamboost.model.training import Choices

    return update.train(choices=Choices(method, rounds, stem), **options)


@spamboost.command(
    "eval",
    epilog=_examples(
        "spamboost eval texts.csv --folds 10 --compare",
        "spamboost eval --ham ~/Maildir --spam ~/Maildir/.Junk --online",
    ),
)
@_training
@click.option("--holdout", type=_POSITIVE, metavar="N", help="Test on N messages drawn at random.")
@click.option("--repeats", type=_POSITIVE, metavar="N", help="Draw them N times.  [default: 20]")
@click.option("--folds", type=click.IntRange(min=2), metavar="K", help="Cross-validate in K folds.")
@click.option("--first", type=_POSITIVE, metavar="N", help="Train on the first N; test on the rest.")
@click.option("--online", is_flag=True, help="Judge each message, then learn it, in order.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seed of the first draw.")
@click.option("--distinct", "only_distinct", is_flag=True, help="Remove repeated messages.")
@click.option("--compare", is_flag=True, help="Show every method.")
@click.option("--plot", type=_PATH, metavar="FILE", help="Draw the results to a .png, .svg or .pdf.")
@_together(_json, _model, _cutoffs, _jobs)
def evaluate(corpora: Paths, spam: Paths, ham: Paths, online: bool, **options: Any) -> int:
    """Measure accuracy on messages held out of training. No model is changed.

    With no messages named, it uses the SMS Spam Collection. With --model, it tests that model on
    all the messages, and trains nothing.
    """
    from spamboost.cli.evaluate import Sources, evaluate
    from spamboost.evaluation.splits import Protocol
    from spamboost.model.training import Choices

    protocol = Protocol(*map(options.pop, Protocol._fields))
    choices = Choices(*map(options.pop, Choices._fields))
    ways = [protocol.holdout or protocol.repeats, protocol.folds, protocol.first, online, options["model"]]
    if sum(map(bool, ways)) > 1:
        raise UsageError("choose one of --holdout, --folds, --first, --online and --model")
    if options["model"] and (options["compare"] or choices != Choices()):
        raise UsageError("--model trains nothing: leave out --compare, --method, --rounds and --stem")
    if options["plot"] and not options["plot"].lower().endswith(_PLOT_FORMATS):
        raise UsageError("--plot needs a file name that ends with .png, .svg or .pdf")
    return evaluate(
        Sources(corpora, spam, ham),
        protocol=None if online else protocol,
        settings=choices.settings(),
        cutoffs=Cutoffs(options.pop("spam_cutoff"), options.pop("ham_cutoff")),
        **options,
    )


@spamboost.command(
    epilog=_examples("spamboost classify --explain mail.txt", "spamboost classify --lines --json < texts.txt")
)
@click.argument("paths", nargs=-1, type=_PATH, metavar="[PATH]...")
@click.option("--lines", is_flag=True, help="Take each line of input as a message.")
@click.option("--explain", is_flag=True, help="List the tokens that decided.")
@click.option("--exit-code", is_flag=True, help="Exit 0 for spam, 1 ham, 2 unsure, 3 any error.")
@_together(_json, _model, _cutoffs, _jobs)
def classify(**options: Any) -> int:
    """Print each message's verdict (spam, unsure or ham) and probability.

    A PATH is a message, an mbox, a Maildir or a folder. Standard input is one message.
    """
    from spamboost.cli.classify import classify

    return classify(**options)


# Declared for help and completion. cli/entry.py runs it, so that no usage error can lose a message.
@spamboost.command("filter", epilog=_examples("spamboost filter < mail.txt > marked.txt"))
@_together(_model, _cutoffs)
def filter_command(**_options: Any) -> None:
    """Copy a message from standard input to standard output, adding X-Spam headers.

    On any failure the message still comes out whole, and the cause goes to standard error.
    """


@spamboost.command(
    epilog=_examples("spamboost learn --spam < mail.txt", "spamboost learn --ham ~/Maildir/.Rescued")
)
@click.argument("paths", nargs=-1, type=_PATH, metavar="[PATH]...")
@click.option("--spam", is_flag=True, help="Learn as spam.")
@click.option("--ham", is_flag=True, help="Learn as good mail.")
@click.option("--forget", is_flag=True, help="Take the messages out of the model.")
@_together(_model, _jobs)
def learn(paths: Paths, model: str | None, jobs: int | None, **actions: bool) -> int:
    """Correct the model at once. Repeating a correction changes nothing.

    A PATH is a message, an mbox, a Maildir or a folder. Standard input is one message.
    """
    from spamboost.cli import update

    chosen = [action for action, given in actions.items() if given]
    if len(chosen) != 1:
        raise UsageError("learn needs exactly one of --spam, --ham and --forget")
    return update.learn(paths, chosen[0], model, jobs)


@spamboost.command(
    epilog=_examples(
        "spamboost serve --listen 127.0.0.1:783", "spamboost serve --socket /run/spamboost/spamd.sock"
    )
)
@click.option("--socket", "path", type=_PATH, help="A Unix socket.  [default: spamd.sock beside your models]")
@click.option(
    "--socket-mode", type=click.Choice(["600", "660", "666"]), default="600", help="Who may use that socket."
)
@click.option("--listen", metavar="HOST:PORT", help="A TCP address. With no HOST, loopback.")
@click.option("--allow-tell", is_flag=True, help="Let clients change the model, as spamc -L does.")
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), default=30, help="Seconds that a request may take."
)
@_together(_model, _cutoffs, _jobs)
def serve(
    path: str | None,
    socket_mode: str,
    listen: str | None,
    allow_tell: bool,
    timeout: float,
    jobs: int | None,
    **judging: Any,
) -> None:
    """Stand in for SpamAssassin's spamd, for spamc, Exim and other clients."""
    from spamboost.api import load
    from spamboost.delivery import server
    from spamboost.model.locations import home
    from spamboost.workers import core_count

    if path and listen:
        raise UsageError("choose one of --socket and --listen")
    judge = load(**judging)
    if not (path or listen):
        os.makedirs(home(), mode=0o700, exist_ok=True)
    path = path or os.path.join(home(), "spamd.sock")
    with (
        server.tcp_listener(listen) if listen else server.unix_listener(path, int(socket_mode, 8)) as listener
    ):
        server.serve(listener, judge, jobs or core_count(), timeout, allow_tell)


@spamboost.command(epilog=_examples("spamboost info", "spamboost info --model site.db --json"))
@_together(_json, _model)
def info(**options: Any) -> int:
    """Show each model's path, counts, settings and strongest words."""
    from spamboost.cli.info import info

    return info(**options)


def run(arguments: list[str]) -> int:
    try:
        return spamboost.main(arguments, "spamboost", standalone_mode=False) or 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "spamboost"
        raise UsageError(f"{error.format_message()} See `{command} --help`.") from None
    except click.Abort:
        raise KeyboardInterrupt from None
    except SystemExit as stop:  # shell completion ends so, and so does a closed pipe
        return int(stop.code or 0)
