"""influx.py PORT_FILE LOG: stands in for InfluxDB on loopback, and logs each write's target and lines."""
import http.server
import sys
from pathlib import Path


class Writes(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        with open(sys.argv[2], "a") as log:
            log.write(f"{self.path}\n{body}")
        self.send_response(204)
        self.end_headers()


server = http.server.HTTPServer(("127.0.0.1", 0), Writes)
Path(sys.argv[1]).write_text(str(server.server_port))
server.serve_forever()
