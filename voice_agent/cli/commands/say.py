"""`say`: the candidates for some content."""

import json
from pathlib import Path
from typing import Annotated

import typer

from voice_agent.cli.app import AgentOption, JsonOption, app


@app.command()
def say(
    acts: Annotated[Path, typer.Option(help="A JSON list of acts, or a logged turn.")],
    agent: AgentOption = "njfun",
    ranker: Annotated[str | None, typer.Option(help="A ranker file, or the name of a shipped one.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the ways to say some acts, best first, with their scores."""
    from voice_agent.agent.load import load_agent
    from voice_agent.errors import InputError
    from voice_agent.generation.planner import check_written
    from voice_agent.generation.ranker import rank
    from voice_agent.generation.textplan import read_acts

    content, loaded = read_acts(acts), load_agent(agent, ranker=ranker)
    try:
        check_written(content, loaded.planner.lexicon)
        candidates = rank(loaded.planner, loaded.ranker, content)
    except InputError as error:
        raise InputError(f"{acts}: {error}") from None
    for candidate in candidates:
        line = {"text": candidate.text, "score": candidate.score}
        print(json.dumps(line) if as_json else f"{candidate.score:6.2f}  {candidate.text}")
