"""The manual's fenced blocks, for test_manual.py and for the scenarios in tests/scenarios/manual.

  manual.py follow PAGE [TEXT]   run the page's commands, or only the blocks that have TEXT
  manual.py files PAGE FOLDER    add the page's sample files to those in FOLDER

A block that starts with a comment such as `# gres.conf` is that file, up to the next such comment. Any other `sh` block
must succeed. A `console` block must print what it shows, but for blanks and the values of numbers.
"""
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
FILE_NAME = re.compile(r"(?m)^(?:#!.*\n)?(?:#|--) (/[\w./]+|[\w-]+\.\w+)(?:,.*)?\n")
# The scenarios run as root, so these stand for folders beneath their own.
SITE_FOLDERS = re.compile(r"(?:(?<=[\s=\"'])|(?<=-I))(?=/(?:backup|etc|home|opt|root|srv|usr/local|var)\b)")


class Block(NamedTuple):
    page: str
    language: str
    text: str

    def files(self):
        marks = list(FILE_NAME.finditer(self.text)) if FILE_NAME.match(self.text) else []
        ends = [mark.start() for mark in marks[1:]] + [None]
        return {mark[1]: self.text[mark.start():end] for mark, end in zip(marks, ends)}

    def has_commands(self):
        return self.language in ("sh", "console") and not self.files()

    def __str__(self):
        return f"{self.page}: {self.text.splitlines()[0][:50]}"


def blocks(page=None):
    return [Block(path.name, *found) for path in PAGES if page in (None, path.name)
            for found in FENCE.findall(path.read_text())]


def at_this_site(text):
    """MANUAL_WORDS has a WORD=VALUE for each word that a reader would replace, such as TOKEN."""
    text = SITE_FOLDERS.sub(os.environ["CLUSTER_DIR"] + "/site", text)
    for word, _, value in (pair.partition("=") for pair in os.environ.get("MANUAL_WORDS", "").split()):
        text = re.sub(rf"\b{re.escape(word)}\b", value, text)
    return text


def outline(text):
    return [line.split() for line in re.sub(r"\d+", "0", text).strip().splitlines()]


def replay(transcript):
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript):
        if shows_file := re.fullmatch(r"cat (\S+)", command):
            Path(shows_file[1]).write_text(shown)
        done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        as_shown = outline(done.stdout) == outline(shown) if shown else done.returncode == 0
        if not as_shown:
            sys.exit(f"{command} does not print what the page shows, but:\n{done.stdout}")


def follow(page, text=""):
    chosen = [block for block in blocks(page) if block.has_commands() and text in block.text]
    if not chosen:
        sys.exit(f"{page} has no such commands")
    for block in chosen:
        if block.language == "console":
            replay(at_this_site(block.text))
        elif subprocess.run(["bash", "-eo", "pipefail", "-c", at_this_site(block.text)]).returncode != 0:
            sys.exit(f"failed: {block}")


def write_files(page, folder):
    for block in blocks(page):
        for name, text in block.files().items():
            with open(Path(folder, Path(name).name), "a") as file:
                file.write(at_this_site(text))


if __name__ == "__main__":
    {"follow": follow, "files": write_files}[sys.argv[1]](*sys.argv[2:])
