"""Three switches on loopback that only have counters. Each reading adds the same to them.

They write inventory.yaml once they listen, and every request to requests.log. While a file named
NAME.fault exists, that switch answers with the HTTP status in it.
"""
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

PACKETS, MARKS, PAUSES = 1000000, 50000, 3


def nvue(path, _body, turn):
    if path == "/nvue_v1/interface":
        return 200, {"eth0": {}, "lo": {}, "swp1": {}, "swp2": {}}
    if path != "/nvue_v1/interface/swp1/qos/roce/counters":
        return 404, {"detail": "no RoCE here"}
    return 200, {"tx-stats": {"tx-ecn-stats": {"ecn-marked-packets": MARKS * turn},
                              "tx-pfc-stats": {"pause-packets": PAUSES * turn},
                              "tx-roce-stats": {"roce-packets": PACKETS * turn}}}


def eapi(_path, body, turn):
    results = {
        "show priority-flow-control counters":
            {"interfaceCounters": {"Ethernet1/1": {"rxFrames": 0, "txFrames": PAUSES * turn}}},
        "show qos interfaces ecn counters queue":
            {"intfQueueCounters": {"Ethernet1/1": {"queueCounters": {"3": str(MARKS * turn)}}}},
        "show interfaces counters": {"interfaces": {"Ethernet1/1": {"outUcastPkts": PACKETS * turn}}}}
    command = json.loads(body)["params"]["cmds"][-1]
    if command not in results:
        return 200, {"error": {"code": 1002, "message": "invalid command"}}
    return 200, {"result": [{}, results[command]]}


def restconf(_path, _body, turn):
    state = {"transmit-pkts": str(PACKETS * turn), "ecn-marked-pkts": str(MARKS * turn)}
    priority = {"dot1p": 3, "state": {"statistics": {"pause-frames-tx": str(PAUSES * turn)}}}
    return 200, {"openconfig-qos:interfaces": {"interface": [{
        "interface-id": "Ethernet0",
        "output": {"queues": {"queue": [{"name": "Ethernet0:3", "state": state}]}},
        "pfc": {"pfc-priorities": {"pfc-priority": [priority]}}}]}}


def serve(name, answer):
    turns = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            with open("requests.log", "a") as log:
                print(self.command, self.path, body, file=log)
            turns[self.path, body] = turns.get((self.path, body), 0) + 1
            code, reply = answer(self.path, body, turns[self.path, body])
            if os.path.exists(name + ".fault"):
                with open(name + ".fault") as fault:
                    code, reply = int(fault.read()), {}
            text = json.dumps(reply).encode()
            self.send_response(code)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

        do_POST = do_PATCH = do_PUT = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever).start()
    return server.server_port


with open("inventory.new", "w") as inventory:
    print("defaults: {user: admin, password_env: PRACTICE_PASSWORD}\nswitches:", file=inventory)
    for name, driver, answer in (("roce-leaf1", "nvue", nvue), ("spine1", "eapi", eapi),
                                 ("leaf2", "sonic-restconf", restconf)):
        url = f"http://127.0.0.1:{serve(name, answer)}"
        print(f"  - {{name: {name}, driver: {driver}, url: '{url}'}}", file=inventory)
os.rename("inventory.new", "inventory.yaml")
