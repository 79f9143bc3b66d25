"""A real Redis Cluster and a real Sentinel set, on loopback, with or without passwords and TLS."""

import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote, urlencode

import redis
from redis.crc import key_slot

from greenroom_service.launch.data_dir import within
from tests.support.redis import RedisServer, lasting_port
from tests.support.waiting import eventually

SLOTS = 16384


class Security:
    """Passwords that need quoting in a URL, and one certificate that servers and clients share."""

    password = "p@ss/word,#1"
    sentinel_password = "watch&ward"

    def __init__(self, folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.certificate, self.key = f"{folder}/certificate.pem", f"{folder}/key.pem"
        command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=greenroom-tests"
        command += " -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", self.key, "-out", self.certificate]
        subprocess.run([*command.split(), *files], check=True, capture_output=True)
        self.files = {
            "ssl_ca_certs": self.certificate,
            "ssl_certfile": self.certificate,
            "ssl_keyfile": self.key,
        }
        self.login = {"password": self.password, "ssl": True, **self.files}

    def flags(self, port):
        return [
            *("--port", 0, "--tls-port", port, "--tls-replication", "yes", "--tls-cluster", "yes"),
            *("--tls-cert-file", self.certificate, "--tls-key-file", self.key),
            *("--tls-ca-cert-file", self.certificate),
            *("--requirepass", self.password, "--masterauth", self.password),
        ]

    def url(self, kind, place, **query):
        login = f":{quote(self.password, safe='')}"
        return f"rediss{kind}://{login}@{place}?{urlencode(self.files | query)}"


class _Servers:
    def __enter__(self):
        with ExitStack() as stack:
            for server in self.servers:
                stack.push(server)
                server.start()
            self._join()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._stack.close()


class Cluster(_Servers):
    """Three primaries at `url`, and a Redis for rq at `queue.url`."""

    def __init__(self, folder, security=None):
        self._folder, self._security, self._buses = Path(folder), security, {}
        self.nodes = [self._new_node() for _ in range(3)]
        self.queue = RedisServer(Path(folder) / "queue", "--appendonly", "no", security=security)
        self.servers = [*self.nodes, self.queue]
        place = ",".join(node.address for node in self.nodes)
        self.url = security.url("+cluster", place) if security else f"redis+cluster://{place}"

    def holder(self, key):
        """The node whose slot the key is in."""
        slot = key_slot(key.encode())
        asked = next(node for node in self.nodes if node.running)
        ranges = asked.client.execute_command("CLUSTER", "SLOTS")
        port = next(owner[1] for start, end, owner, *_ in ranges if start <= slot <= end)
        return next(node for node in self.nodes if node.port == port)

    def move(self, key, midway=lambda: None):
        """Move the key's slot to the next node, as `redis-cli --cluster reshard` would."""
        slot, source = key_slot(key.encode()), self.holder(key)
        target = self.nodes[(self.nodes.index(source) + 1) % len(self.nodes)]
        _cluster(target, "SETSLOT", slot, "IMPORTING", _cluster(source, "MYID"))
        _cluster(source, "SETSLOT", slot, "MIGRATING", _cluster(target, "MYID"))
        password = source.client.get_connection_kwargs().get("password")
        while names := _cluster(source, "GETKEYSINSLOT", slot, 1):
            source.client.migrate("127.0.0.1", target.port, names, 0, 30_000, auth=password)
            midway()
        for node in (target, *(node for node in self.nodes if node.running and node is not target)):
            _cluster(node, "SETSLOT", slot, "NODE", _cluster(target, "MYID"))

    def replace(self, node):
        """Give a primary a replica, kill the primary, and have the others elect the replica."""
        heir, name = self._stack.enter_context(self._new_node()), _cluster(node, "MYID")
        for other in self.nodes:
            self._meet(heir, other)
        eventually(lambda: name in _cluster(heir, "NODES"), 60)
        _cluster(heir, "REPLICATE", name)
        known = b"slave " + name
        eventually(lambda: all(known in _cluster(other, "NODES") for other in self.nodes), 60)
        eventually(lambda: heir.client.info().get("master_link_status") == "up", 60)
        written = node.client.info()["master_repl_offset"]
        eventually(lambda: heir.client.info()["slave_repl_offset"] >= written, 60)
        node.kill()
        self.nodes[self.nodes.index(node)] = heir

        def elected():
            with suppress(redis.ResponseError):  # it refuses once it is a primary
                _cluster(heir, "FAILOVER", "FORCE")
            return within(6, lambda: heir.client.info()["role"] == "master")

        eventually(elected, 120)

    def _new_node(self):
        bus = lasting_port()
        flags = ("--cluster-enabled", "yes", "--cluster-port", bus)
        node = RedisServer(self._folder / f"node-{bus}", *flags, security=self._security)
        self._buses[node] = bus
        return node

    def _meet(self, node, other):
        _cluster(node, "MEET", "127.0.0.1", other.port, self._buses[other])

    def _whole(self):
        return all(b"cluster_state:ok" in _cluster(node, "INFO") for node in self.nodes)

    def _join(self):
        for n, node in enumerate(self.nodes):
            _cluster(node, "ADDSLOTSRANGE", SLOTS * n // 3, SLOTS * (n + 1) // 3 - 1)
            _cluster(node, "SET-CONFIG-EPOCH", n + 1)
        for n, node in enumerate(self.nodes):
            self._meet(node, self.nodes[n - 1])
        eventually(self._whole, 60)


def _cluster(node, *arguments):
    return node.client.execute_command("CLUSTER", *arguments)


class SentinelSet(_Servers):
    """A primary, its replicas and three Sentinels, hurried so as to fail over in about 2 s."""

    NAME = "games"

    def __init__(self, folder, *flags, replicas=2, security=None):
        folder = Path(folder)
        first = RedisServer(folder / "node-0", *flags, security=security)
        follow = f"replicaof 127.0.0.1 {first.port}\n"
        self.nodes = [first] + [
            RedisServer(folder / f"node-{n}", *flags, config=follow, security=security)
            for n in range(1, replicas + 1)
        ]
        watch = [f"monitor {self.NAME} 127.0.0.1 {first.port} 2"]
        watch += [f"down-after-milliseconds {self.NAME} 1000", f"failover-timeout {self.NAME} 2000"]
        watch += [f'auth-pass {self.NAME} "{security.password}"'] if security else []
        login = {"password": security.sentinel_password} if security else {}
        self.sentinels = [
            RedisServer(
                folder / f"sentinel-{n}",
                *(("--requirepass", security.sentinel_password) if security else ()),
                *("--appendonly", "no", "--sentinel"),
                config="".join(f"sentinel {line}\n" for line in watch),
                security=security,
                **login,
            )
            for n in range(3)
        ]
        self.servers = [*self.nodes, *self.sentinels]
        place = ",".join(sentinel.address for sentinel in self.sentinels) + f"/{self.NAME}"
        self.url = f"redis+sentinel://{place}"
        if security:
            self.url = security.url("+sentinel", place, sentinel_password=login["password"])

    def primary(self):
        """The node that most Sentinels name."""
        named = [self._ask(each, "GET-MASTER-ADDR-BY-NAME")[1] for each in self.sentinels]
        return next(node for node in self.nodes if node.port == int(max(named, key=named.count)))

    def await_failover(self, old):
        eventually(lambda: self.primary() is not old, 120)

    def settle(self):
        """Wait until every running node follows one primary, and any could take over."""
        eventually(self._settled, 120)

    def _join(self):
        hurry = ["info-period", 200, "ping-period", 400, "ask-period", 100, "publish-period", 100]
        hurry += ["min-link-reconnect-period", 500, "tilt-trigger", 600_000]
        for sentinel in self.sentinels:
            sentinel.client.execute_command("SENTINEL", "DEBUG", *hurry)
        self.settle()

    def _ask(self, sentinel, question):
        return sentinel.client.execute_command("SENTINEL", question, self.NAME)

    def _settled(self):
        primary = self.primary()
        replicas = [node for node in self.nodes if node.running and node is not primary]
        try:
            infos = [node.client.info() for node in (primary, *replicas)]
        except (redis.ConnectionError, redis.TimeoutError):
            return False
        online = [infos[0].get(f"slave{n}", {}).get("state") for n in range(len(replicas))]
        return (
            online == ["online"] * len(replicas)
            and all(info.get("master_link_status") == "up" for info in infos[1:])
            # A node that has just copied the primary is durable once it has rewritten its file.
            and not any(i["aof_rewrite_in_progress"] or i["aof_rewrite_scheduled"] for i in infos)
            and all(self._sees(sentinel, primary, replicas) for sentinel in self.sentinels)
        )

    def _sees(self, sentinel, primary, replicas):
        group = _fields(self._ask(sentinel, "MASTER"))
        following = {
            int(replica["port"])
            for replica in map(_fields, self._ask(sentinel, "REPLICAS"))
            if (replica["flags"], replica["master-link-status"]) == ("slave", "ok")
        }
        seen = (int(group["port"]), group["flags"], group["num-other-sentinels"], following)
        return seen == (primary.port, "master", "2", {node.port for node in replicas})


def _fields(reply):
    pairs = reply.items() if isinstance(reply, dict) else zip(reply[::2], reply[1::2], strict=True)
    return {name.decode(): value.decode() for name, value in pairs}
