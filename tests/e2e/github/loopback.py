"""Usage, in a new network namespace: loopback.py CHANNEL PORT COMMAND...

Hands a listening socket to the test through the descriptor CHANNEL, and becomes the command. The test's mock
is then all that the command can reach.
"""

import os
import socket
import subprocess
import sys

channel, port, *command = sys.argv[1:]
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
with socket.socket(fileno=int(channel)) as test, socket.create_server(("127.0.0.1", int(port))) as listener:
    socket.send_fds(test, [b"."], [listener.fileno()])
os.execvp(command[0], command)
