"""What the scripts share: their options, running `pol`, and the tables in the docs."""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MODELS = ["forest", "knn"]


@dataclass(frozen=True)
class Workshop:
    program: str
    out: Path
    sizes: list[str]

    @classmethod
    def from_command_line(cls, description: str | None) -> "Workshop":
        parser = argparse.ArgumentParser(description=description, epilog="POL_DATA names the folder of the data.")
        parser.add_argument("--pol", default="pol", help="the program (default: pol, from PATH)")
        parser.add_argument("--out", type=Path, default=HERE / "results", help="the folder for the results")
        parser.add_argument("--trees", type=int, default=20, help="trees in a forest (default: 20)")
        parser.add_argument("--repeat", type=int, default=3, help="seeds (default: 3)")
        parser.add_argument("--windows", type=int, default=24, help="windows of a stream (default: 24)")
        options = parser.parse_args()
        program = shutil.which(options.pol)
        if program is None:
            parser.error(f"cannot find the program {options.pol}; install it or name it with --pol")
        out = options.out / f"{options.trees}-trees-{options.repeat}-seeds-{options.windows}-windows"
        out.mkdir(parents=True, exist_ok=True)
        return cls(program, out, [f"--{size}={getattr(options, size)}" for size in ["trees", "repeat", "windows"]])

    def pol(self, *arguments: str | Path) -> str:
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(command, check=False, stdout=subprocess.PIPE, encoding="utf-8")
        if done.returncode:
            sys.exit(f"failed: {' '.join(command)}")
        return done.stdout

    def experiment(self, folder: Path, *arguments: str | Path) -> Path:
        """A folder that has its results is kept, so that a study which was stopped can go on."""
        if not (folder / "scores.csv").exists():
            print(folder, file=sys.stderr)
            self.pol("experiment", *arguments, *self.sizes, "-o", folder)
        return folder


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def publish(page: str, name: str, text: str) -> None:
    """Replaces what a page of the docs has between `<!-- name -->` and `<!-- end -->`."""
    path = ROOT / "docs" / page
    opening = f"<!-- {name} -->\n"
    place = re.compile(f"{re.escape(opening)}.*?<!-- end -->", re.DOTALL)
    written, count = place.subn(lambda _: f"{opening}{text}<!-- end -->", path.read_text(encoding="utf-8"))
    if count != 1:
        sys.exit(f"{path} has {count} places for {name}, and needs one")
    path.write_text(written, encoding="utf-8")
