"""Each test runs on SQLite and on a real PostgreSQL."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchmarks.nodes import until
from tests.store.logs import typed_call
from voice_agent.errors import InputError
from voice_agent.store import erasure
from voice_agent.store.calls import Store
from voice_agent.store.rollouts import Rollouts
from voice_agent.store.schema import metadata
from voice_agent.store.writer import Writer


def test_the_migrations_build_the_schema(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_nodes_that_start_together_all_open_a_new_store(location):
    with ThreadPoolExecutor(4) as pool:
        for store in pool.map(Store, [location] * 4):
            with store:
                assert store.find() == []


def test_a_node_waits_for_another_that_is_making_the_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "calls.db")) as other, ThreadPoolExecutor(1) as pool:
        other.execute("BEGIN IMMEDIATE")
        opening = pool.submit(Store, tmp_path)
        wait([opening], timeout=0.3)
        other.rollback()
        with opening.result() as store:
            assert store.find() == []


def test_a_store_from_a_newer_version_is_refused(store, location):
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer voice-agent"):
        Store(location)


def test_a_call_comes_back_as_it_went_in_with_its_summary(store):
    log = typed_call("'; DROP TABLE calls; -- \x00 café", "wineries in Lambertville in the morning")
    store.add(log)
    store.add(log)
    [row] = store.find()
    assert list(store.logs(agent="njfun")) == [log] == [store.events(store.resolve(row.id[:5]))]
    assert (row.caller, row.reason, row.turns, row.seconds, row.reply) == ("+15550100", "hang-up", 2, 5, 0.25)
    assert (row.policy, row.completion) == (log[0].policy, 1)


@pytest.mark.parametrize("prefix", ["", "%", "_", "a", "b", "\x00"])
def test_an_id_must_name_exactly_one_call(store, prefix):
    store.add(typed_call(id="a1"), typed_call(id="a2"))
    with pytest.raises(InputError, match="stored call"):
        store.resolve(prefix)


def test_calls_from_many_threads_keep_their_order(store):
    with Writer(store) as writer, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: typed_call("museums", "Newark", emit=writer.log()), range(20)))
    kinds = [[event.event for event in log] for log in store.logs()]
    assert kinds == [["started", "turn", "turn", "turn", "ended"]] * 20


def test_deleting_a_call_under_way_costs_the_others_nothing(store):
    first, second = typed_call(), typed_call()
    with Writer(store) as writer:
        emit = writer.log()
        emit(first[0])
        writer.flush()
        erasure.delete(store, [first[0].id])
        for event, to in [*((e, emit) for e in first[1:]), *zip(second, [writer.log()] * 9, strict=False)]:
            to(event)
    assert list(store.logs()) == [second] and not writer.lost


def test_events_wait_out_a_lost_database(postgres, caplog):
    with Store(postgres.new_database()) as store, Writer(store, backlog=6) as writer:
        postgres.crash()
        try:
            for _ in range(3):
                typed_call(emit=writer.log())
            until(lambda: writer.error)
            assert (writer.waiting, writer.lost) == (8, 4)
            assert "cannot be stored" in caplog.text
        finally:
            postgres.start()
        assert writer.flush(60)
        assert writer.error is None
        assert [len(log) for log in store.logs()] == [4, 4]


def test_rollbacks_undo_swaps_in_turn(store):
    rollouts = Rollouts(store, "njfun")
    rollouts.publish({"a": 1})
    rollouts.publish({"a": 0.9, "b": 0.1})
    rollouts.publish({"a": 0.9, "b": 0.1})
    rollouts.publish(ranker="r")
    assert (rollouts.current().policies, rollouts.current().ranker) == ({"a": 0.9, "b": 0.1}, "r")
    assert Rollouts(store, "coffee").current().policies == {}
    undone = [rollouts.roll_back() for _ in range(3)]
    assert [(r.policies, r.ranker) for r in undone] == [
        ({"a": 0.9, "b": 0.1}, None),
        ({"a": 1}, None),
        ({}, None),
    ]
    with pytest.raises(InputError, match="no swap"):
        rollouts.roll_back()


def test_swaps_made_at_once_form_one_history(store):
    rollouts = Rollouts(store, "njfun")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: rollouts.publish({str(n): 1}), range(12)))
    assert len({rollout.previous for rollout in rollouts.history()}) == 12


@pytest.mark.parametrize("location", ["mysql://127.0.0.1/x", "postgresql://me:hunter2@127.0.0.1:x/y", "://"])
def test_a_bad_url_is_refused_without_its_password(location):
    with pytest.raises(InputError) as error:
        Store(location)
    assert "hunter2" not in str(error.value)


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "calls.db").write_text("a letter, not a database" * 100)
    with pytest.raises(InputError, match="cannot be opened"):
        Store(tmp_path)
