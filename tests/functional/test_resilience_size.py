"""Ten thousand stored graphs. Rows read are asserted; times, which are noisy, are reported."""

import statistics
import time
import uuid

import sqlalchemy as sa

from sfc_qplacer.graphs import tables
from tests.functional import resilience
from tests.functional.resilience import campaign_only

ROUNDS = 15
_PARTS = (tables.members, tables.resources, tables.replays)
_ROWS_READ = sa.text(
    "SELECT SUM(rows_read) FROM information_schema.table_statistics"
    " WHERE table_name LIKE 'qplacer%'"
)


@campaign_only
class SizeTest(resilience.ResilienceTest):
    def setUp(self):
        super().setUp()
        self.copies = []
        self.execute(sa.text("SET GLOBAL userstat = 1"))

    def tearDown(self):
        for table in _PARTS:
            self.execute(table.delete().where(table.c.graph_id.in_(self.copies)))
        self.execute(tables.traffic.delete().where(tables.traffic.c.owner.in_(self.copies)))
        self.execute(tables.graphs.delete().where(tables.graphs.c.id.in_(self.copies)))
        super().tearDown()

    def execute(self, *statement):
        with self.db.transaction() as connection:
            connection.execute(*statement)

    def copy(self, graph_id, count):
        """Store more graphs like a real one, in its project, with ids of their own throughout."""
        ids = [str(uuid.uuid4()) for _ in range(count)]
        self.copies += ids
        [row] = self.rows(sa.select(tables.graphs).filter_by(id=graph_id))
        self.execute(tables.graphs.insert(), [row._asdict() | {"id": i, "name": i} for i in ids])
        for table in _PARTS:
            own = {"id", "server_id", "cloud_id"} & set(table.c.keys())
            for row in self.rows(sa.select(table).filter_by(graph_id=graph_id)):
                new = [{"graph_id": i, **{key: str(uuid.uuid4()) for key in own}} for i in ids]
                self.execute(table.insert(), [row._asdict() | each for each in new])
        for row in self.rows(sa.select(tables.traffic).filter_by(owner=graph_id)):
            new = [row._asdict() | {"id": None, "owner": i} for i in ids]
            self.execute(tables.traffic.insert(), new)

    def cost(self, request, then=lambda result: None):
        """Return the median seconds that a request takes, and the fewest rows that it reads."""
        seconds, rows = [], []
        for _ in range(ROUNDS):
            [(before,)], start = self.rows(_ROWS_READ), time.perf_counter()
            result = request()
            seconds.append(time.perf_counter() - start)
            rows.append(int(self.rows(_ROWS_READ)[0][0] - before))
            then(result)
        return statistics.median(seconds), min(rows)

    def costs(self, graph_id):
        [first] = self.api.listed(limit=1)
        return {
            "create": self.cost(lambda: self.api.start(self.new_chain()), self.api.delete),
            "show": self.cost(lambda: self.api.show(graph_id)),
            "list 5": self.cost(lambda: self.api.listed(limit=5, marker=first["id"])),
        }

    def new_chain(self):
        return self.chain("fw", bandwidth_mbps=1)

    def test_create_show_and_a_page_cost_no_more_than_with_ten(self):
        graph_id = self.api.create(self.new_chain())["id"]
        self.copy(graph_id, 9)
        few = self.costs(graph_id)
        self.copy(graph_id, 9990)
        many = self.costs(graph_id)
        self.report(f"seconds and rows read, with 10 graphs: {few}; with 10,000: {many}")

        seen, query = [], {"limit": 5000}
        while page := self.api.listed(**query):
            self.assertLessEqual(len(page), 1000)
            seen += [graph["id"] for graph in page]
            query["marker"] = seen[-1]
        self.assertEqual(sorted([graph_id, *self.copies]), sorted(seen))
        for request, (_, rows) in many.items():
            self.assertLess(rows, few[request][1] + 100, request)
