"""Write docs/commands.md from the commands' own help: python tools/command_reference.py"""

from pathlib import Path

import typer

from keju.cli.app import app

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def commands(command, parent=None, name="keju"):
    """The context of this command and of each below it."""
    context = command.context_class(
        command, parent, name, terminal_width=100, help_option_names=["-h", "--help"]
    )
    yield context
    for child_name, child in getattr(command, "commands", {}).items():
        yield from commands(child, context, child_name)


def reference():
    page = ["# Commands", "This page is generated from `--help`."]
    first_shown = {}
    for context in commands(typer.main.get_command(app)):
        path, sections = context.command_path, []
        for section in context.get_help().split("\n\n"):
            heading, _, flags = section.partition("\n")
            owner = first_shown.setdefault(section, path)
            is_repeat = owner != path and flags.startswith("  --") and heading != "Options:"
            sections.append(f"{heading} as for {owner}" if is_repeat else section)
        page += [f"## {path}", "```text\n" + "\n\n".join(sections) + "\n```"]
    return "\n\n".join(page) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
