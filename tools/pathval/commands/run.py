"""pathval run"""

from argparse import Namespace
from pathlib import Path

from pathval.commands import options, study_options, study_tables
from pathval.experiments import records
from pathval.experiments.study import Results, carry_out
from pathval.running import report
from pathval.running.engines import choose_simulator
from pathval.support import outputs, terminal
from pathval.support.errors import PathvalError
from pathval.topology import load

PICTURE_TYPES = (".svg", ".png", ".pdf")


def register(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "run",
        run,
        "simulate traffic in a topology, compare schemes, and name the nodes at fault",
        example="run geant.json --scheme opt,mask,none --flows 40 --loss 0.001 --repeat 3",
    )
    options.add_topology(parser)
    study_options.add_options(parser)
    group = parser.add_argument_group("results", "A picture's name ends in .svg, .png or .pdf.")
    group.add_argument(
        "--by-flow", action="store_true", help="the table and the CSV get a row for each flow"
    )
    group.add_argument("--csv", type=Path, metavar="FILE", help="write a row for each run")
    group.add_argument(
        "--plot", type=Path, metavar="FILE", help="plot the figures, with their spread over seeds"
    )
    group.add_argument(
        "--draw", type=Path, metavar="FILE", help="draw one run's network, with its suspects"
    )


def run(arguments: Namespace) -> None:
    """Runs every node in one process, in simulated time, and sends UDP packets along each flow.
    Prints what became of them, and which nodes are suspects."""
    _check_files(arguments)
    study = study_options.study_of(arguments, load(arguments.topology))
    if arguments.draw and not study.is_one_run:
        raise PathvalError("--draw shows one scheme in one run; leave out the others")
    results = carry_out(study, choose_simulator(arguments.engine))

    has_csv_on_stdout = arguments.csv and outputs.is_standard_output(arguments.csv)
    if arguments.json:
        terminal.show_json(records.as_json(results))
    elif not has_csv_on_stdout:
        study_tables.show(results, by_flow=arguments.by_flow)
    _write_files(arguments, results)

    terminal.warn(*results.refusals)
    if results.refusals:
        tried = len(results.refusals) + len(results.series)
        what = "cases" if study.parameter else "schemes"
        raise PathvalError(f"{len(results.refusals)} of the {tried} {what} could not run")


def _check_files(arguments: Namespace) -> None:
    files = {name: getattr(arguments, name) for name in ("csv", "plot", "draw")}
    files = {name: file for name, file in files.items() if file}
    for name, file in files.items():
        if name != "csv" and file.suffix.lower() not in PICTURE_TYPES:
            raise PathvalError(
                f"--{name} needs a file whose name ends in {', '.join(PICTURE_TYPES)}"
            )
        outputs.check_target(file, topology=arguments.topology)
    if len({file.resolve() for file in files.values()}) < len(files):
        raise PathvalError("--csv, --plot and --draw each need a file of their own")
    if arguments.json and arguments.csv and outputs.is_standard_output(arguments.csv):
        raise PathvalError("the JSON goes to the standard output; give --csv another file")


def _write_files(arguments: Namespace, results: Results) -> None:
    if arguments.csv:
        rows = records.rows_of(results, by_flow=arguments.by_flow)
        outputs.write_text(arguments.csv, records.as_csv(rows))
    if arguments.plot:
        from pathval.experiments.plotting import plot  # matplotlib takes a second to load

        plot(results, study_tables.caption(results), arguments.plot)
    if arguments.draw:
        from pathval.running.drawing import draw

        outcome = results.series[0].outcomes[0]
        experiment = outcome.trial.experiment
        title = report.headline(experiment.scheme_name, results.engine.name, outcome.nodes)
        draw(experiment, outcome.nodes, outcome.suspects, title, arguments.draw)
