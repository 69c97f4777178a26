"""What the three experiments share: their options, the real data, running `pol`, and writing results."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Experiment:
    program: str
    data: Path
    out: Path
    runs: int

    @classmethod
    def from_command_line(cls, description: str | None, runs: int) -> "Experiment":
        parser = argparse.ArgumentParser(description=description, epilog="POL_DATA names the folder of the data.")
        parser.add_argument("--pol", default="pol", help="the program (default: pol, from PATH)")
        parser.add_argument("--out", type=Path, default=HERE / "results", help="the folder for tables and plots")
        parser.add_argument("--runs", type=int, default=runs, help=f"runs of each scenario (default: {runs})")
        options = parser.parse_args()
        program, data = shutil.which(options.pol), os.environ.get("POL_DATA")
        if program is None:
            parser.error(f"cannot find the program {options.pol}; install it or name it with --pol")
        if not data:
            parser.error("set POL_DATA to the folder of the data; docs/studies/icewafl-experiments.md describes it")
        if options.runs < 2:
            parser.error("--runs must be at least 2, to give a spread")
        options.out.mkdir(parents=True, exist_ok=True)
        return cls(program, Path(data), options.out, options.runs)

    def read(self, name: str, columns: list[str]) -> pd.DataFrame:
        try:
            return pd.read_csv(self.data / name, usecols=columns)
        except (OSError, ValueError) as error:
            sys.exit(f"cannot read {self.data / name}: {error}")

    def run(self, *arguments: str | Path) -> None:
        command = [self.program, "run", "--quiet", *map(str, arguments)]
        if subprocess.run(command, check=False).returncode:
            sys.exit(f"failed: {' '.join(command)}")

    def pollute(self, clean: Path, *scenario: str | Path) -> list[Path]:
        """One polluted file for each seed from 0 up, beside the clean one. The next call overwrites them."""
        self.run(*scenario, clean, "--seed", "0", "--repeat", str(self.runs), "-o", clean.with_name("{seed}.csv"))
        return [clean.with_name(f"{seed}.csv") for seed in range(self.runs)]

    def write_table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        table = "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
        (self.out / f"{name}.md").write_text(table, encoding="utf-8")
        print(table)

    def write_plot(self, name: str, figure: Figure) -> None:
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(self.out / f"{name}.png", dpi=90)
