"""Stores four megabytes in a property of the root window of $DISPLAY, and reads them back."""
import os
import socket
import struct
from pathlib import Path

CHANGE_PROPERTY, GET_PROPERTY, APPEND, CUT_BUFFER, STRING = 18, 20, 2, 9, 31
PIECE = 1 << 17

link = socket.create_connection(("localhost", 6000 + int(os.environ["DISPLAY"].split(":")[1].split(".")[0])))
replies = link.makefile("rb")
cookie = Path(os.environ["XAUTHORITY"]).read_bytes()[-16:]
link.sendall(struct.pack("<cxHHHHxx18sxx", b"l", 11, 0, 18, 16, b"MIT-MAGIC-COOKIE-1") + cookie)
setup = replies.read(4 * struct.unpack("<6xH", replies.read(8))[0])
vendor_bytes, formats = struct.unpack_from("<H3xB", setup, 16)
root, = struct.unpack_from("<I", setup, 32 + (vendor_bytes + 3) // 4 * 4 + 8 * formats)

data = os.urandom(32 * PIECE)
for start in range(0, len(data), PIECE):
    head = struct.pack("<BBHIIIB3xI", CHANGE_PROPERTY, APPEND, 6 + PIECE // 4, root, CUT_BUFFER, STRING, 8, PIECE)
    link.sendall(head + data[start:start + PIECE])
link.sendall(struct.pack("<BBHIIIII", GET_PROPERTY, 1, 6, root, CUT_BUFFER, STRING, 0, len(data)))
stored = replies.read(4 * struct.unpack("<4xI24x", replies.read(32))[0])
print("the same" if stored == data else "different")
