"""`slickwatch paper`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from slickdetect.errors import UsageError
from slickwatch.cli import flags
from slickwatch.cli.columns import aligned
from slickwatch.cli.terminal import Progress, tell


def paper(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="The paper's 937 regions: oil-spill.csv.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the report.")] = Path("paper-report"),
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
) -> None:
    """Reproduce the experiments of Kubat, Holte & Matwin (1998).

    Prints Tables 2, 3 and 4 beside the published values, and writes them with Figures 3, 4 and 5 to
    DIR/report.html. The table is oil-spill.csv in the GitHub repository jbrownlee/Datasets.
    """
    from slickdetect.papers.oil_spills.experiments import read_paper_table, reproduce
    from slickdetect.papers.oil_spills.report import tables, write_report

    examples = read_paper_table(table)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with Progress("experiments") as progress:
            found = reproduce(examples, seed, progress.show)
        page = write_report(found, out)
    except OSError as error:
        raise UsageError(f"cannot write the report in {out}: {error.strerror}") from None
    if as_json:
        print(json.dumps(found.to_dict()))
    else:
        print("\n\n".join(f"{each.title}\n{aligned(each.rows)}" for each in tables(found)))
    tell(f"the report with its figures is {page}")
