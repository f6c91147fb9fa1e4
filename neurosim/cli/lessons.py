"""`neurosim lessons`: list the lessons that can be opened or handed out."""

from argparse import ArgumentParser, Namespace

from neurosim.cli import output
from neurosim.teaching.lessons import course


def declare(parser: ArgumentParser) -> None:
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    entries = course.entries()
    if arguments.json:
        print(output.as_json([{"name": entry.name, "title": entry.title} for entry in entries]))
    else:
        width = max(len(entry.name) for entry in entries)
        for number, entry in enumerate(entries, 1):
            print(f"{number:2}  {entry.name:{width}}  {entry.title}")
    return 0
