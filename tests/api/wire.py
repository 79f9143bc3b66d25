"""HTTP by hand, for what a client library won't do."""

import socket
from http.client import HTTPResponse

import httpx


def connect(server, buffer=None):
    connection = socket.socket()
    if buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer)
    connection.settimeout(60)
    connection.connect(("127.0.0.1", int(server.settings["port"])))
    return connection


def request_head(method, path, headers):
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


def read_reply(connection):
    reply = HTTPResponse(connection)
    reply.begin()
    return httpx.Response(reply.status, headers=reply.getheaders(), content=reply.read())


def exchange(server, *pieces):
    with connect(server) as connection:
        for piece in pieces:
            connection.sendall(piece)
        return read_reply(connection)
