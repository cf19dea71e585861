"""Derives the man page and the shells' completions from what the program prints for --help.

Usage: manual.py PROGRAM OUTPUT...; the name of each output says what it is to hold.
"""

import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SPELLING = r"(?<![\w-])--?[a-zA-Z][-\w]*"
ENVIRONMENT = {
    "ROCM_PATH, CUDA_PATH": "The installations to use.",
    "HIPWRIGHT_ARCH": "The GPUs to compile for, such as gfx942,gfx1100.",
    "HIPWRIGHT_DEVICE": "cuda, wave64 or wave32: makes cc build for the emulator.",
    "HIPWRIGHT_CACHE": "Where ports and builds are kept; ~/.cache/hipwright by default.",
    "NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS": "More arguments for cc.",
}


@dataclass
class Option:
    head: str  # such as "-q, --quiet"
    text: str

    def spellings(self) -> list[str]:
        return re.findall(SPELLING, self.head)

    def choices(self, spelling: str) -> list[str]:
        found = re.search(rf"{spelling} (\w+(?:\|\w+)+)", self.head)
        return found[1].split("|") if found else []


@dataclass
class Command:
    name: str
    summary: str
    paragraphs: list[str]

    def options(self) -> list[Option]:
        """Those of the table, and those that only the usage lines have."""
        listed = [o for p in self.paragraphs if lists_options(p) for o in read_options(p)]
        known = {spelling for option in listed for spelling in option.spellings()}
        more = dict.fromkeys(re.findall(SPELLING, self.paragraphs[0]) + ["--help"])
        return listed + [Option(spelling, "") for spelling in more if spelling not in known]

    def spellings(self) -> list[str]:
        return [spelling for option in self.options() for spelling in option.spellings()]

    def choices(self) -> dict[str, list[str]]:
        """The values of each option that takes one of a few."""
        pairs = ((s, option.choices(s)) for option in self.options() for s in option.spellings())
        return {spelling: values for spelling, values in pairs if values}

    def actions(self, commands: list["Command"]) -> list[str]:
        """The words that may come first, such as `save` after `patch`."""
        if self.name == "help":
            return [command.name for command in commands]
        return re.findall(rf"hipwright {self.name} ([a-z]+) [A-Z]", self.paragraphs[0])


def lists_options(paragraph: str) -> bool:
    return bool(re.match(r"Options.*:\n  -", paragraph))


def read_options(paragraph: str) -> list[Option]:
    options: list[Option] = []
    for line in paragraph.splitlines()[1:]:
        if not line.startswith("  -") and options:
            options[-1].text = f"{options[-1].text} {line.strip()}".strip()
            continue
        # After a long head there may be only one blank before the words.
        gap = "  +" if "  " in line.strip() else r"(?<=[^,\s]) (?=[a-z]+[ ,])"
        parts = re.split(gap, line.strip(), maxsplit=1)
        options.append(Option(parts[0], "".join(parts[1:])))
    return options


def ask(program: str, *arguments: str) -> str:
    return subprocess.run([program, *arguments], check=False, capture_output=True, text=True).stdout


def read_commands(program: str) -> list[Command]:
    listed = re.findall(r"^  (\w+)  +(.*)", ask(program, "--help"), re.M)
    return [
        Command(name, summary, ask(program, "help", name).strip().split("\n\n"))
        for name, summary in listed
    ]


def roff(text: str) -> str:
    escaped = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")
    return re.sub(r"^\.", r"\\&.", escaped, flags=re.M)


def roff_paragraph(paragraph: str) -> str:
    if lists_options(paragraph):
        options = read_options(paragraph)
        title = paragraph.splitlines()[0]
        heading = "" if title == "Options:" else f".PP\n{roff(title)}\n"
        return heading + "".join(f".TP\n\\fB{roff(o.head)}\\fR\n{roff(o.text)}\n" for o in options)
    if "\n  " in paragraph or paragraph.startswith("Usage:"):
        return f".PP\n.nf\n{roff(paragraph)}\n.fi\n"
    return f".PP\n{roff(paragraph)}\n"


def man_page(program: str, commands: list[Command]) -> str:
    title, *overview = ask(program, "--help").strip().split("\n\n")
    page = f'.TH HIPWRIGHT 1 "" "{ask(program, "--version").strip()}"\n'
    page += f".SH NAME\nhipwright \\- {roff(title.removeprefix('hipwright ').rstrip('.'))}\n"
    page += ".SH SYNOPSIS\n" + "".join(map(roff_paragraph, overview))
    for command in commands:
        if command.name != "help":
            page += f'.SH "HIPWRIGHT {command.name.upper()}"\n'
            page += "".join(map(roff_paragraph, command.paragraphs))
    page += ".SH ENVIRONMENT\n"
    page += "".join(f".TP\n\\fB{name}\\fR\n{roff(text)}\n" for name, text in ENVIRONMENT.items())
    return page + '.SH "SEE ALSO"\nThe manual, in share/doc/hipwright of the installation.\n'


def bash(program: str, commands: list[Command]) -> str:
    names = " ".join(command.name for command in commands)
    cases = ""
    for command in commands:
        for spelling, values in command.choices().items():
            cases += f"    {command.name}:{spelling}:*) words='{' '.join(values)}' ;;\n"
        cases += f"    {command.name}:*:-*) words='{' '.join(command.spellings())}' ;;\n"
        if actions := command.actions(commands):
            cases += f"    {command.name}:{command.name}:*) words='{' '.join(actions)}' ;;\n"
    return f"""_hipwright() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} words=
    case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$word in
{cases}    esac
    ((COMP_CWORD > 1)) || words='{names} --help --version'
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _hipwright hipwright
"""


def zsh(program: str, commands: list[Command]) -> str:
    def described(pairs: list[tuple[str, str]]) -> str:
        return " ".join(shlex.quote(f"{name}:{text}" if text else name) for name, text in pairs)

    cases = ""
    for command in commands:
        for spelling, values in command.choices().items():
            cases += f"{command.name}:{spelling}:*) compadd -- {' '.join(values)} ;;\n"
        options = [(s, option.text) for option in command.options() for s in option.spellings()]
        cases += f"{command.name}:*:-*)\n    choices=({described(options)})\n"
        cases += "    _describe option choices ;;\n"
        if actions := command.actions(commands):
            cases += f"{command.name}:{command.name}:*) compadd -- {' '.join(actions)} ;;\n"
    return f"""#compdef hipwright
local -a choices
if ((CURRENT == 2)); then
    choices=({described([(command.name, command.summary) for command in commands])})
    _describe command choices
    return
fi
case $words[2]:$words[CURRENT-1]:$words[CURRENT] in
{cases}*) _files ;;
esac
"""


# A later word that is spelled like a command is a file or a value.
FISH_FUNCTIONS = """function __hipwright_in
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end
function __hipwright_just_after
    test (count (commandline -opc)) = 2; and __hipwright_in $argv[1]
end
"""


def fish(program: str, commands: list[Command]) -> str:
    lines = []
    for command in commands:
        summary = shlex.quote(command.summary)
        lines.append(f"-f -n __fish_use_subcommand -a {command.name} -d {summary}")
        if actions := command.actions(commands):
            lines.append(f"-f -n '__hipwright_just_after {command.name}' -a '{' '.join(actions)}'")
        for option in command.options():
            for spelling in option.spellings():
                kind = "l" if spelling[1] == "-" else "s" if len(spelling) == 2 else "o"
                line = f"-n '__hipwright_in {command.name}' "
                line += f"-{kind} {spelling.lstrip('-')} -d {shlex.quote(option.text)}"
                choices = " ".join(option.choices(spelling))
                lines.append(f"{line} -x -a '{choices}'" if choices else line)
    return FISH_FUNCTIONS + "".join(f"complete -c hipwright {line}\n" for line in lines)


WRITERS: dict[str, Callable[[str, list[Command]], str]] = {
    "hipwright.1": man_page,
    "hipwright": bash,
    "_hipwright": zsh,
    "hipwright.fish": fish,
}


def main() -> None:
    program, *outputs = sys.argv[1:]
    commands = read_commands(program)
    for output in map(Path, outputs):
        output.write_text(WRITERS[output.name](program, commands))


if __name__ == "__main__":
    main()
