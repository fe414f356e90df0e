"""`serve`: the phone service and its console."""

from typing import TYPE_CHECKING

from voice_agent.cli.app import CallOptions, app
from voice_agent.cli.node_options import with_node_options

if TYPE_CHECKING:
    from voice_agent.service.node import Node
    from voice_agent.service.settings import Settings


@app.command()
@with_node_options
def serve(options: CallOptions, settings: "Settings") -> None:
    """Answer phone calls, and serve the console."""
    import asyncio
    import contextlib
    import gc

    from voice_agent.cli.holding import exit_unless_stored
    from voice_agent.service import logs
    from voice_agent.service.deployment import Deployment
    from voice_agent.service.shared_speech import shared_speech
    from voice_agent.store.calls import Store

    agent = options.load_agent()
    agent.check_serving()
    with Store(options.data) as store, shared_speech(*options.models) as speech:
        from voice_agent.service import server
        from voice_agent.service.node import Node

        deployment = Deployment(store, agent)
        deployment.start(policy=bool(options.policy), ranker=bool(options.ranker))
        with contextlib.closing(Node(settings, deployment, store, speech)) as node:
            node.warm_up()
            gc.set_threshold(700)  # Python's own again, since short pauses now matter more than few.
            logs.start()
            asyncio.run(server.serve(node, lambda: _announce(node)))
        exit_unless_stored(store, node.writer)


def _announce(node: "Node") -> None:
    """A token that the operator chose is not printed: it would end up in the logs."""
    from voice_agent.channels.leg import format_addr

    settings, store = node.settings, node.store
    url, mailer = settings.url, settings.mailer
    callers = f"from {', '.join(map(str, settings.networks))}"
    arms = node.deployment.arms
    lines = {
        "Console": f"{url}/?token={settings.token}"
        if settings.token_is_new
        else f"{url}/ (asks for VOICE_AGENT_TOKEN)",
        "SIP": settings.sip and f"sip:agent@{format_addr(*settings.sip)}, {callers}",
        "AudioSocket": settings.audiosocket and f"{format_addr(*settings.audiosocket)}, {callers}",
        "Twilio": settings.public_url and settings.twilio_token and f"{url}/twilio/voice",
        "Agent": f"{node.agent.name}, up to {settings.max_calls} calls at once",
        "Policy": ", ".join(f"{arm.agent.policy_name} ({arm.share:.0%})" for arm in arms),
        "Improving": settings.improve and f"by itself, with {settings.explore:.0%} of choices made at random",
        "Ranker": arms[0].agent.ranker_name,
        "Calls": store.name,
        "Audio": f"kept in {store.recordings}, and callers are told" if settings.record else "not kept",
        "Email": mailer and f"to {', '.join(mailer.to)}, through {mailer.host}",
        "Retention": f"callers' words and numbers are erased after {settings.retention_days:g} days",
    }
    print("\n".join(f"{name:<12} {text}" for name, text in lines.items() if text), flush=True)
