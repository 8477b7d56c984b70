"""Commands that make a course: init and build."""

from pathlib import Path
from typing import Annotated

import typer

from svmlab_grader.cli.options import CourseFolder, say, with_progress
from svmlab_grader.errors import UserError

app = typer.Typer()


@app.command()
def build(
    lessons: Annotated[list[str] | None, typer.Argument(help="Only these lessons.", show_default=False)] = None,
    course: CourseFolder = Path(),
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if a generated file is stale.")
    ] = False,
    redraw: Annotated[bool, typer.Option("--redraw", help="Draw the cases again, even if nothing changed.")] = False,
    seeds: Annotated[int, typer.Option(min=0, help="Also prove the checks on this many other course seeds.")] = 0,
) -> None:
    """Regenerate solutions, notebooks and suites from lessons/.

    Proves first that stubs fail, that right answers pass, that known mistakes fail and are named, and that no
    answer is in what students get.
    """
    from svmlab_grader.authoring.build import build_lesson, check_lesson, write
    from svmlab_grader.course import Course

    opened = Course.open(course)
    for name in [opened.lesson(typed) for typed in lessons or opened.lessons]:
        built = check_lesson(opened, name) if check else build_lesson(opened, name, redraw, seeds)
        for warning in built.warnings:
            say(f"warning: {name}, {warning}")
        if not check:
            write(opened, built)
        say(f"{name}: {len(built.changed)} files {'stale' if check else 'written'}")
