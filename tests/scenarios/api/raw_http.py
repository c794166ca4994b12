"""What curl will not send. Usage: raw_http.py ports | malformed|crowd|noise PORT HEADER"""
import json
import random
import re
import resource
import socket
import sys


def connect(port):
    return socket.create_connection(("127.0.0.1", int(port)), timeout=30)


def exchange(port, request):
    with connect(port) as link:
        link.sendall(request)
        link.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: link.recv(65536), b""))


def statuses(answer):
    return [status.decode() for status in re.findall(rb"HTTP/1\.1 (\d+)", answer)]


def ping(header, version="1.1"):
    return f"GET /slurm/v0.0.45/ping HTTP/{version}\r\n{header}\r\n\r\n".encode()


def post(header, rest):
    return f"POST /slurm/v0.0.45/job/submit HTTP/1.1\r\n{header}\r\n".encode() + rest


def ports():
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
    print(*(listener.getsockname()[1] for listener in listeners))


def malformed(port, header):
    for name, request in {
        "not HTTP": b"\x16\x03\x01 hello\r\n\r\n",
        "a long header": ping("X: " + "x" * 70000),
        "two lengths": post(header, b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n{}"),
        "an unknown coding": post(header, b"Transfer-Encoding: gzip\r\n\r\n"),
        "half a body": post(header, b"Content-Length: 20\r\n\r\n{"),
    }.items():
        answer = exchange(port, request)
        errors = json.loads(answer.partition(b"\r\n\r\n")[2])["errors"]
        print(f"{name}:", *statuses(answer), "with an error" if errors[0]["description"] else "")
    print("two requests at once:", *statuses(exchange(port, ping(header) * 2)))
    print("HTTP/1.0:", *statuses(exchange(port, ping(header, "1.0"))))


def crowd(port, header):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    silent = [connect(port) for _ in range(1100)]
    print(*statuses(exchange(port, ping(header))))
    for _ in range(1100):
        silent.append(connect(port))
        silent[-1].sendall(b"POST /sluice/v1/sign-in HTTP/1.1\r\nContent-Length: 10\r\n\r\n")
    print(*statuses(exchange(port, ping(header))))
    for link in silent:
        link.close()


def noise(port, header):
    dice = random.Random(1)
    body = json.dumps({"job": {"tasks": {"set": True}, "nodes": "1-2", "flags": ["SPREAD_JOB"], "environment": ["A=1"],
                               "rlimits": {"as": 1}, "memory_per_node": {"number": 5}}}).encode()
    seen = set()
    for _ in range(300):
        request = bytearray(f"Content-Length: {len(body)}\r\n\r\n".encode() + body)
        for _ in range(dice.randint(1, 4)):
            request[dice.randrange(len(request))] = dice.choice(b'\0\xff{}[]",:09-e\r\n ')
        seen.update(status[0] for status in statuses(exchange(port, post(header, request))))
    print("statuses:", *(f"{first}xx" for first in sorted(seen)))


globals()[sys.argv[1]](*sys.argv[2:])
