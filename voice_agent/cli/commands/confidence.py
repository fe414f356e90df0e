from pathlib import Path
from typing import Annotated

import typer

from voice_agent.cli.app import CallOptions, JsonOption, train, with_call_options


@train.command()
@with_call_options
def confidence(
    options: CallOptions,
    turns: Annotated[list[Path], typer.Argument(help="JSON Lines files of turns with `audio` and `expect`.")],
    confirm: Annotated[bool, typer.Option("--confirm", help="A yes/no question was asked.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write the fit here, and do not put it to use.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the recognizer's confidence to turns whose meaning is known.

    From then on the fit is used wherever this model is.
    """
    from voice_agent.acts import Listening
    from voice_agent.cli.reporting import print_record, print_table, progress_bar
    from voice_agent.hearing.confidence import calibration_path, save_calibration
    from voice_agent.hearing.recognizer import load_recognizer
    from voice_agent.learning.confidence import read_labelled, train_confidence

    agent = options.load_agent()
    labelled = [turn for path in turns for turn in read_labelled(path, agent, Listening(yes_no=confirm))]
    recognizer = load_recognizer(options.recognizer.value, options.model)
    with progress_bar() as progress:
        fit = train_confidence(recognizer, labelled, progress)
    path = out or calibration_path(recognizer.decoder.model)
    save_calibration(fit.calibration, path)
    values = fit.calibration.examples
    if as_json:
        print_record(file=str(path), values=values, wrong=fit.wrong, before=fit.before, after=fit.after)
    else:
        rows = {"before": fit.before, "after, cross-validated": fit.after}
        print_table(
            ["", "calibration error", "AUROC"],
            [[name, *(f"{figure:.3f}" for figure in quality)] for name, quality in rows.items()],
        )
        print(f"Fitted on {values} values, {fit.wrong} of them wrong. Saved as {path}")
