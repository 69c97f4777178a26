"""Usage: manual.py POL. Runs the README's search and the dbt guide, and expects what they show. It needs dbt."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def run(command: str, folder: Path, status: int) -> str:
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == status, f"{command}exits with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def check_readme(folder: Path) -> None:
    [command] = [block for block in blocks("README.md", "sh") if block.startswith("pol search")]
    [shown] = [block for block in blocks("README.md", "text") if block.startswith("The command")]
    printed = run(command, folder, 3)
    assert printed.startswith(shown), printed


def check_guide(project: Path) -> None:
    page = "docs/guides/dbt.md"
    [command], [test], [with_hole, without] = (blocks(page, language) for language in ["sh", "sql", "text"])
    printed = run(command, project, 3)
    assert printed == with_hole, printed
    (project / "tests").mkdir()
    (project / "tests/fare_is_plausible.sql").write_text(test)
    printed = run(command, project, 0)
    assert printed == without, printed
    count = run("pol mutate data/*.csv --check 'true {dir}'", project, 0).splitlines()[-1].split(":")[0]
    assert f"has {count}," in (ROOT / page).read_text(), count


def main() -> None:
    folders = [Path(sys.argv[1]).resolve().parent, Path(sys.executable).parent, os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(ROOT / "examples", Path(name, "examples"))
        check_readme(Path(name))
        check_guide(Path(name, "examples/dbt"))
    print("The README's search and the dbt guide show what happens.")


if __name__ == "__main__":
    main()
