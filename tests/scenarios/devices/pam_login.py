"""pam_login.py FOLDER SERVICE USER [--accept PORT_FILE] [COMMAND...]: what sshd does with PAM's account stack.

It prints PAM's messages and verdict, and then becomes COMMAND with PAM's variables.
"""
import ctypes
import os
import socket
import sys
from pathlib import Path


class Message(ctypes.Structure):
    _fields_ = [("style", ctypes.c_int), ("text", ctypes.c_char_p)]


Converse = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.POINTER(ctypes.POINTER(Message)), ctypes.c_void_p,
                            ctypes.c_void_p)


class Conversation(ctypes.Structure):
    _fields_ = [("converse", Converse), ("data", ctypes.c_void_p)]


@Converse
def converse(count, messages, _answers, _data):
    for index in range(count):
        print(messages[index].contents.text.decode())
    return 0


folder, service, user, *command = sys.argv[1:]
if command[:1] == ["--accept"]:
    listener = socket.create_server(("127.0.0.1", 0))
    Path(command[1]).write_text(f"{listener.getsockname()[1]}\n")
    connection, command = listener.accept(), command[2:]

pam = ctypes.CDLL("libpam.so.0")
pam.pam_strerror.restype = pam.pam_getenv.restype = ctypes.c_char_p
handle, conversation = ctypes.c_void_p(), Conversation(converse)
assert pam.pam_start_confdir(service.encode(), user.encode(), ctypes.byref(conversation), folder.encode(),
                             ctypes.byref(handle)) == 0
status = pam.pam_acct_mgmt(handle, 0)
print(pam.pam_strerror(handle, status).decode(), flush=True)
if status == 0 and command:
    job = pam.pam_getenv(handle, b"SLURM_JOB_ID") or b""
    os.execvpe(command[0], command, os.environ | {"SLURM_JOB_ID": job.decode()})
