"""A user's agent with a front desk and hooks."""

from datetime import datetime

MONDAY_MORNING = datetime(2027, 3, 1, 10)

AGENT = """
name = "clinic"
action = "hooks.py:book"
messages = "hooks.py:deliver"
hook_seconds = 0.5
hours.mon-fri = "9:00-12:30, 14:00-17:00"
answers.parking = { when = ["parking", "where can I park"], say = "Park behind the building." }
transfer.operator = "sip:desk@127.0.0.1"
transfer.emergency = { to = "sip:nurse@127.0.0.1", when = ["emergency", "chest pain"] }

[slots]
doctor.values = ["Doctor Patel", "Doctor Okafor"]
date.type = "date"
time = { type = "time", source = "hooks.py:free_times" }
pin = { type = "digits", length = 4, secret = true }

[wording]
done = "You're booked."
"""

HOOKS = """
import datetime, json, pathlib, threading

def free_times(request):
    return [] if request["values"]["date"] == "2027-03-03" else [datetime.time(9, 30), "3 PM"]

def deliver(request):
    print("delivering")
    pathlib.Path(__file__).with_name("message.txt").write_text(request["values"]["message"])

def book(request):
    pin = request["values"]["pin"]
    if pin == "1111":
        raise RuntimeError(f"no patient has PIN {pin}")
    if pin == "2222":
        threading.Event().wait()
    pathlib.Path(__file__).with_name("booked.json").write_text(json.dumps(request))
    return {"ok": pin != "3333", "say": "Your reference is {42}."}
"""


def write_clinic(folder, agent=AGENT):
    (folder / "agent.toml").write_text(agent)
    (folder / "hooks.py").write_text(HOOKS)
    return folder
