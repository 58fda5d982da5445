"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

Config = Annotated[str, Argument(metavar="CONFIG", help="A YAML file, or the name of a demo.")]
ConfigOrLecture = Annotated[
    str | None,
    Argument(metavar="[CONFIG]", help="A YAML file or a demo. Default: the lecture's set-up."),
]
Folder = Annotated[Path, Argument(metavar="RESULTS", help="The results folder of a run.")]
TableFile = Annotated[Path, Argument(metavar="TABLE", help="A text table or an Excel workbook.")]

Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Override a key of the config. Repeatable."),
]
Trials = Annotated[
    int | None, Option(metavar="N", help="Data sets to draw, or repeats of the split.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The seed of every random draw.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The results folder. Default: under results/.")
]
Jobs = Annotated[
    int | None,
    Option(
        metavar="N", max=1024, help="Processes, or -1 for every core. Default: those that pay off."
    ),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Plugin = Annotated[
    list[Path] | None,
    Option(metavar="FILE.py", help="Import this first, for what it registers. Repeatable."),
]
NoPlots = Annotated[bool, Option("--no-plots", help="Draw no figures and no page.")]
Json = Annotated[bool, Option("--json", help="Print summary.json alone on standard output.")]


class OptionalLambda(TyperCommand):
    """Typer has no options with an optional value, so a bare --lambda is given `auto` here."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        following = [*args[1:], ""]
        filled = [
            "--lambda=auto" if word == "--lambda" and not _is_values(after) else word
            for word, after in zip(args, following, strict=False)
        ]
        return super().parse_args(ctx, filled)


def _is_values(word: str) -> bool:
    """Rather than another option, or the config."""
    numeric = word.lstrip("-+.[{")[:1].isdigit() or word.startswith("{")
    return word.lower() == "auto" or (numeric and not word.lower().endswith((".yaml", ".yml")))
