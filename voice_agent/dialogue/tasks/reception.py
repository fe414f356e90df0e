"""The bottom of the stack: finding out what the caller wants, and whether there is anything else."""

from dataclasses import replace

from voice_agent.acts import Act, Guess, Heard, Listening
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.spaces.topics import POSSIBLE
from voice_agent.dialogue.tasks.feedback import close
from voice_agent.dialogue.tasks.task import PAGE, YES_NO, Asking, Next, Question, Steps, Task
from voice_agent.dialogue.tasks.topic import Topic, start
from voice_agent.dialogue.tasks.transfer import give_up

HOW_CAN_I_HELP = Question((Act("open_request"),), Listening())
ANYTHING_ELSE = Question((Act("anything_else"),), YES_NO)
WELCOME = Act("welcome")


class Reception(Task):
    def steps(self) -> Steps:
        return {"opening": Asking(self._asked_for, give_up), "closing": Asking(self._wants_more, self._part)}

    def begin(self, response: Response) -> Next:
        """Opens the call."""
        desk = response.desk
        if desk.only_task:
            start(response, desk.only_task, Heard())
            return response.resume()
        if response.is_closed:
            response.tell_hours("closed")
        response.state.greeted = True
        if response.choose(response.space.greeting, ("GreetU", "GreetS")) == "GreetS":
            response.say(*abilities(response))
        return self.ask(response, "opening", HOW_CAN_I_HELP)

    def resume(self, response: Response) -> Next:
        return self.ask(response, "closing", ANYTHING_ELSE)

    def hints(self, response: Response) -> tuple[Act, ...]:
        return abilities(response)

    def retry(self, response: Response, kind: str) -> Next:
        if self.step == "opening" and response.state.misses == 2:
            response.say(*abilities(response))
        return super().retry(response, kind)

    def read(self, response: Response, heard: Heard) -> Heard:
        """A task's own cues, or else values, say more than a likeness that is too faint to ask about."""
        for task in response.desk.tasks.values():
            heard = task.inform(response, heard)
            if claim := task.claims(response, heard):
                return replace(heard, topics=(claim,), off_topic=False)
        faint = [g for g in heard.topics if g.value.startswith("task:") and g.confidence < POSSIBLE]
        if heard.slots and faint and any(task.leads for task in response.desk.tasks.values()):
            return replace(heard, topics=tuple(guess for guess in heard.topics if guess not in faint))
        return heard

    def obey(self, response: Response, heard: Heard) -> Next | None:
        """ "Okay, thanks" is about the last answer. Said twice, it is a goodbye."""
        if heard.command != "thanks" or self.step != "closing" or heard.about_slots or heard.topics:
            return None
        response.say(WELCOME)
        done = heard.answer == "no" or WELCOME in response.before.said
        return close(response) if done else self.ask_again(response)

    def note(self, response: Response, heard: Heard) -> None:
        """Values that come with no request ask for the task that has most use for them."""
        named = heard.slots.keys() | heard.stretches.keys()
        if heard.command == "soonest":
            named |= {name for name, slot in response.desk.slots.items() if slot.soonest}
        uses = {name: len(named & task.slots.keys()) for name, task in response.desk.tasks.items()}
        if not named or not any(uses.values()):
            return
        fitting = [name for name, count in uses.items() if count == max(uses.values())]
        # Of tasks that fit equally, the one that the values come nearest to filling goes first.
        fitting.sort(key=lambda name: len(response.desk.tasks[name].slots))
        leading = [name for name in fitting if response.desk.tasks[name].leads]
        if len(fitting) == 1 or leading:
            start(response, response.desk.tasks[(leading or fitting)[0]], heard)
        else:
            response.push(Topic(Guess(f"task:{fitting[0]}", 0.5, ((f"task:{fitting[1]}", 0.5),)), heard))

    def _asked_for(self, response: Response, heard: Heard) -> Next | None:
        self.note(response, heard)
        return None if response.state.task is self else response.resume()

    def _wants_more(self, response: Response, heard: Heard) -> Next | None:
        if move := self._asked_for(response, heard):
            return move
        if heard.answer == "no":
            return close(response)
        return self.invite(response) if heard.answer == "yes" else None

    def invite(self, response: Response) -> Next:
        """Asks afresh what the caller wants."""
        if not response.desk.only_task:
            return self.ask(response, "opening", HOW_CAN_I_HELP)
        state = response.state
        state.known, state.concluded, state.greeted, state.previous = {}, {}, False, None
        return self.begin(response)

    def _part(self, response: Response) -> Next:
        state = response.state
        if not (state.silences or state.helped or state.measures.get("completed")):
            return give_up(response)
        response.acts = ()
        return close(response)


def abilities(response: Response) -> tuple[Act, ...]:
    """A few of the things that the agent can do."""
    topics = response.desk.topics
    if response.desk.only_task:
        topics = (response.desk.only_task.topic, *topics)
    return (Act("abilities", "topic", topics[: PAGE + 1]),) if topics else ()
