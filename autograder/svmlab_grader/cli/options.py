"""Arguments and output that several commands share."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import typer

T = TypeVar("T")

CourseFolder = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course folder.")]
LessonName = Annotated[str, typer.Argument(metavar="LESSON", help="Its name or number: 04_dual_qp, or 4.")]


def say(text: str) -> None:
    """For people. Standard output is kept for results."""
    typer.echo(text, err=True)


def with_progress(items: Iterable[T], total: int, doing: str) -> Iterator[T]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # Results for a terminal are printed above the bar. Those for a pipe are left alone.
    console, shared = Console(stderr=True, soft_wrap=True), sys.stdout.isatty()
    with Progress(*columns, console=console, redirect_stdout=shared, refresh_per_second=2) as progress:
        yield from progress.track(items, total=total, description=doing)
