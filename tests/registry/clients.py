"""What other programs write, pol changes and they read back: Confluent's serializers for topics, fastavro for files."""

import contextlib
import copy
import importlib
import json
import subprocess
import sys
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import fastavro
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import SerializationContext

HERE = Path(__file__).resolve().parent
START = datetime(2024, 5, 6, tzinfo=UTC)
ROWS = range(40)


def record(name: str, **fields: object) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": key, "type": ty} for key, ty in fields.items()]}


def logical(base: str, name: str, **more: object) -> dict[str, object]:
    return {"type": base, "logicalType": name, **more}


PLACE = record("geo.Place", lat="double", label=["null", "string"])
FIELDS = {
    "n": "int",
    "time": logical("long", "timestamp-micros"),
    "day": logical("int", "date"),
    "wall": logical("long", "local-timestamp-millis"),
    "clock": logical("int", "time-millis"),
    "price": logical("bytes", "decimal", precision=9, scale=2),
    "total": logical("fixed", "decimal", precision=30, scale=4, size=16) | {"name": "Total"},
    "uid": logical("string", "uuid"),
    "state": {"type": "enum", "name": "State", "symbols": ["OK", "BAD"]},
    "either": ["null", "long", "string"],
    "ratio": "float",
    "ok": "boolean",
    "blob": "bytes",
    "home": PLACE,
    "work": ["null", "geo.Place"],
    "route": {"type": "array", "items": "geo.Place"},
    "tags": {"type": "map", "values": "long"},
}
AVRO_RULES = """time time
when mod(n, 2) == 1 {
  offset(1500ms) on time, wall; offset(2d) on day; set("23:59:59.5") on clock; scale(-100) on price; offset(1) on total
  set("BAD") on state; set("x") on either; scale(2) on ratio, `route[*].lat`, `work.lat`; flip on ok
  missing on `home.label`; offset(1000) on `tags.a`; set("00000000-0000-0000-0000-0000000000ff") on uid
}"""


def avro_row(n: int) -> dict[str, Any]:
    moment, place = START + timedelta(minutes=n, microseconds=n), {"lat": n / 4, "label": f"Ort {n} ä\n"}
    return {
        "n": n,
        "time": moment,
        "day": date(1969, 12, 1) + timedelta(n),
        "wall": moment.replace(tzinfo=None, microsecond=0),
        "clock": time(8, n),
        "price": Decimal(n) / 4,
        "total": Decimal("12345678901234567890.0001") + n,
        "uid": UUID(int=n),
        "state": "OK",
        "either": [None, n, "text"][n % 3],
        "ratio": n / 8,
        "ok": True,
        "blob": bytes([n, 10]),
        "home": place,
        "work": dict(place) if n % 3 else None,
        "route": [dict(place) for _ in range(n % 4)],
        "tags": {"a": n, "b": 10},
    }


def polluted(clean: dict[str, Any]) -> dict[str, Any]:
    row, late = copy.deepcopy(clean), timedelta(milliseconds=1500)
    if row["n"] % 2 == 1:
        row |= {"time": row["time"] + late, "wall": row["wall"] + late, "day": row["day"] + timedelta(2)}
        row |= {"clock": time(23, 59, 59, 500_000), "price": -100 * row["price"], "total": row["total"] + 1}
        row |= {"state": "BAD", "either": "x", "ratio": 2 * row["ratio"], "ok": False, "uid": UUID(int=255)}
        row["home"]["label"] = None
        row["tags"]["a"] += 1000
        for place in filter(None, [row["work"], *row["route"]]):
            place["lat"] *= 2
    return row


def pol(*arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(["pol", *arguments], capture_output=True, text=True, timeout=180, check=False)
    assert done.returncode == status, done.stderr
    return done


class Servers:
    def __init__(self, broker: str, url: str) -> None:
        self.broker, self.url, self.registry = broker, url, SchemaRegistryClient({"url": url})
        self.config: dict[str, Any] = {"bootstrap.servers": broker, "log_level": 0}

    def relay(self, topic: str, messages: list[bytes], rules: str) -> list[bytes]:
        """What pol makes of these. Each keeps its id, and every other one is to keep its bytes."""
        admin, producer, target = AdminClient(self.config), Producer(self.config), f"{topic}-out"
        for created in admin.create_topics([NewTopic(topic, 1), NewTopic(target, 1)]).values():
            created.result()
        for message in messages:
            producer.produce(topic, message)
        assert producer.flush(180) == 0
        self.run(topic, rules, "-o", f"kafka://{self.broker}/{target}")
        with contextlib.closing(Consumer(self.config | {"group.id": "reader"})) as consumer:
            consumer.assign([TopicPartition(target, 0, 0)])
            written = [message.value() or b"" for message in consumer.consume(len(messages), 180)]
        assert [message[:5] for message in written] == [message[:5] for message in messages]
        assert written[::2] == messages[::2]
        return written

    def run(self, topic: str, rules: str, *more: str) -> str:
        source = f"kafka://{self.broker}/{topic}"
        return pol("run", "-e", rules, source, "--registry", self.url, "--until-end", *more).stdout

    def refuses(self, topic: str, rules: str, reason: str) -> None:
        said = pol("check", "-e", rules, f"kafka://{self.broker}/{topic}", "--registry", self.url, status=1).stderr
        assert reason in said, said


def avro(servers: Servers) -> None:
    """Two versions of a schema that refers to another."""
    servers.registry.register_schema("place", Schema(json.dumps(PLACE), "AVRO"))
    context, references = SerializationContext("avro", "value"), [SchemaReference("geo.Place", "place", 1)]
    first = FIELDS | {"home": "geo.Place"}
    versions: list[Any] = [
        AvroSerializer(servers.registry, Schema(json.dumps(record("Row", **fields)), "AVRO", references))
        for fields in [first, {"extra": "double"} | first]
    ]
    rows = [avro_row(n) | ({"extra": 0.5} if n >= 20 else {}) for n in ROWS]
    messages = [versions["extra" in row](row, context) for row in rows]
    written = servers.relay("avro", messages, AVRO_RULES + "\nset(7) on extra when mod(n, 2) == 1")
    read: Any = AvroDeserializer(servers.registry)
    for row, message in zip(rows, written, strict=True):
        expected = polluted(row) | ({"extra": 7} if "extra" in row and row["n"] % 2 else {})
        assert read(message, context) == expected, (read(message, context), expected)
    servers.refuses("avro", "missing on price", "a required `decimal(9, 2)`")
    servers.refuses("avro", "typo on state", "the type `enum`")


def protobuf(servers: Servers) -> None:
    """Once as the descriptor that Python registers, and once as the text that Java does."""
    protoc = ["-m", "grpc_tools.protoc", f"-I{HERE}", "--python_out=.", "place.proto", "reading.proto"]
    subprocess.run([sys.executable, *protoc], check=True)
    sys.path.insert(0, ".")
    reading, context = importlib.import_module("reading_pb2").Reading, SerializationContext("proto", "value")

    def row(n: int, is_polluted: bool) -> Any:
        k, source = 200 if is_polluted else 1, {"person": "Ada"} if n % 3 else {"device": 2**63 + n}
        place = {"lat": 0 if is_polluted else 1.5, "name": "x" * k}
        return reading(
            time=START + timedelta(minutes=n, milliseconds=250 if is_polluted else 0),
            n=n,
            temp=None if is_polluted else n / 8,
            count={"value": 0} if is_polluted else {"value": n} if n % 3 else None,
            place=place,
            levels=[k * level for level in range(-1, n % 4)],
            route=[{"lat": 2.5 if is_polluted else 0}] * (n % 3),
            tags={"a": 0 if is_polluted else n, "b": 1},
            state=int(is_polluted),
            blob=b"\n",
            **({"person": "ADA"} if is_polluted and n % 3 else source),
        )

    rules = f"""when mod(n, 2) == 1 {{
      offset(250ms) on time; missing on temp; set(0) on count, `place.lat`, `tags.a`; set("{"x" * 200}") on `place.name`
      scale(200) on `levels[*]`; set(2.5) on `route[*].lat`; set("BAD") on state; set("ADA") on person
    }}"""
    write: Any = ProtobufSerializer(reading, servers.registry)
    read: Any = ProtobufDeserializer(reading)
    messages = [write(row(n, False), context) for n in ROWS]
    servers.registry.register_schema("place-text", Schema((HERE / "place.proto").read_text(), "PROTOBUF"))
    text = Schema((HERE / "reading.proto").read_text(), "PROTOBUF", [SchemaReference("place.proto", "place-text", 1)])
    other_id = servers.registry.register_schema("reading-text", text).to_bytes(4)
    messages[20:] = [b"\0" + other_id + message[5:] for message in messages[20:]]
    for n, message in enumerate(servers.relay("proto", messages, rules)):
        assert read(message, context) == row(n, n % 2 == 1), (read(message, context), row(n, n % 2 == 1))
    servers.refuses("proto", "missing on n", "a required `sint32`")
    assert json.loads(servers.run("proto", "").splitlines()[3])["device"] == 2**63 + 3


def json_schema(servers: Servers) -> None:
    properties = {"n": {"type": "integer"}, "v": {"type": ["number", "null"], "maximum": 100}, "s": {"type": "string"}}
    schema = json.dumps({"title": "Row", "type": "object", "properties": properties, "required": ["n", "v"]})
    context = SerializationContext("json", "value")
    write: Any = JSONSerializer(schema, servers.registry)
    read: Any = JSONDeserializer(schema)
    messages = [write({"n": n, "v": 1.5, "s": "a"}, context) for n in ROWS]
    written = servers.relay("json", messages, "when mod(n, 2) == 1 { missing on v; omit on s; scale(2.2) on n }")
    assert [read(message, context) for message in written[1:6:2]] == [{"n": n, "v": None} for n in [2, 7, 11]]
    servers.refuses("json", "omit on v", "requires it")
    servers.refuses("json", "set(101) on v", "puts `101` in `v`")


def read_file(name: str) -> list[Any]:
    with open(name, "rb") as file:
        return list(fastavro.reader(file))


def files(_: Servers) -> None:
    rows = [avro_row(n) for n in ROWS]
    for codec in ["null", "deflate", "snappy", "zstandard"]:
        with open("in.avro", "wb") as file:
            fastavro.writer(file, record("Row", **FIELDS), rows, codec, sync_interval=1000, metadata={"owner": "us"})
        pol("run", "-e", AVRO_RULES, "in.avro", "-o", "out.avro")
        assert read_file("out.avro") == [polluted(row) for row in rows]
        with open("out.avro", "rb") as output:
            assert fastavro.reader(output).metadata.items() >= {("avro.codec", codec), ("owner", "us")}

    wider = 'when n == 1 { missing on price, `home.lat`; raw("?") on ratio; lower on state }'
    pol("run", "-e", wider, "in.avro", "-o", "out.avro", "--ids")
    expected = [row | {"_id": row["n"] + 1, "_stream": "", "ratio": f"{row['ratio']:g}"} for row in rows]
    expected[1] |= {"price": None, "ratio": "?", "state": "ok", "home": rows[1]["home"] | {"lat": None}}
    assert read_file("out.avro") == expected

    Path("in.csv").write_text("time,PM2.5,note\n2024-05-06T00:00:00Z,1.5,a\n2024-05-06T01:00:00Z,,b\n")
    pol("run", "-e", "", "in.csv", "-o", "out.avro")
    hours = [START, START + timedelta(hours=1)]
    assert read_file("out.avro") == [
        {"time": hours[0], "PM2_5": 1.5, "note": "a"},
        {"time": hours[1], "PM2_5": None, "note": "b"},
    ]


CHECKS: list[Callable[[Servers], None]] = [avro, protobuf, json_schema, files]


def check_all(broker: str, registry: str) -> None:
    servers = Servers(broker, registry)
    for check in CHECKS:
        print(check.__name__, flush=True)
        check(servers)
