from pathlib import Path
from typing import Annotated

import typer

from voice_agent.cli.app import CallOptions, JsonOption, train, with_call_options


@train.command()
@with_call_options
def confidence(
    options: CallOptions,
    turns: Annotated[
        list[Path] | None,
        typer.Argument(help="Turns with `audio` and `expect`. The default is those checked in the console."),
    ] = None,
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
    from voice_agent.learning.confidence.corrected import corrected_readings
    from voice_agent.learning.confidence.training import fit_readings, read_labelled, train_confidence
    from voice_agent.store.calls import Store

    agent = options.load_agent()
    labelled = [t for path in turns or () for t in read_labelled(path, agent, Listening(yes_no=confirm))]
    recognizer = load_recognizer(options.recognizer.value, options.model, agent.language)
    if turns:
        with progress_bar() as progress:
            fit = train_confidence(recognizer, labelled, progress)
    else:
        with Store.existing(options.data) as store:
            checked = corrected_readings(store, agent.name, recognizer.decoder.model)
        fit = fit_readings(checked, recognizer.calibration)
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
