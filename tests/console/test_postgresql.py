from tests.console.desk import WINERY
from tests.console.test_ratings import rate_longest_best
from tests.console.test_studies import TASK, Participant
from tests.store.postgres import Postgres


def test_the_pages_say_the_same_on_postgresql_as_on_sqlite(open_desk, njfun, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def tables(desk):
        desk.call("100% bowling", "", channel="sip")
        person = Participant(desk, TASK)
        call = person.call(WINERY)
        person.answer({"comment": "Fine\0."})
        desk.correct(call, 0, {"slot.time": "evening"})
        desk.post(f"/calls/{call}/outcome", {"outcome": "no"})
        rate_longest_best(desk, desk.get("/ratings"), "ann")
        paths = ["/calls?find=%25&trouble=any", "/calls/failures", "/policies", "/ratings", "/studies/1"]
        pages = [desk.get(path) for path in [*paths, "/studies", f"/calls/{call}"]]
        assert len(pages[2].texts(".plot circle")) == 2
        return [sorted(page.texts("td.number, .figures dd")) for page in pages]

    with Postgres() as server:
        found = tables(open_desk(njfun, server.new_database()))
    assert all(found) and found == tables(open_desk(njfun))
