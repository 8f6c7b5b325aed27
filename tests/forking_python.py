"""The two ends of warm_process.py's stand-in for `python`.

python forking_python.py serve SOCKET EXECUTABLE MODULE...
python forking_python.py ask SOCKET [-u] [-X OPTION] (-c CODE | -m MODULE | SCRIPT) ARGUMENT...
"""

import atexit
import gc
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import traceback
from importlib import import_module


def ask(address, *arguments):
    """Hand over the arguments, folder, variables and streams, and end as the command does."""
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(marshal.dumps((list(arguments), os.getcwd(), dict(os.environ))))  # noqa: PTH109
        status = int(server.recv(8))
    if status < 0:
        os.kill(os.getpid(), -status)
    sys.exit(status)


def serve(address, executable, *modules):
    """Until standard input is closed. Only a forked process goes on to run anything."""
    gc.disable()
    for name in modules:
        import_module(name)
    gc.freeze()  # or the collector would walk, and so copy, all that the imports made
    gc.enable()
    sys.executable = executable
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while True:
            if sys.stdin in select.select([listener, sys.stdin], [], [])[0]:
                os._exit(0)
            client, _ = listener.accept()
            if not os.fork():
                break
            client.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    streams = socket.recv_fds(client, 1, 3)[1]
    request = marshal.load(client.makefile("rb"))
    has_ended, while_alive = os.pipe()
    if process := os.fork():
        os.close(while_alive)
        if client in select.select([has_ended, client], [], [])[0]:  # it was killed
            os.kill(process, signal.SIGKILL)
        else:
            client.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]))
        os._exit(0)
    run_to_the_end(streams, *request)


def run_to_the_end(*request):
    """End as Python does, but without the slow tearing down of every module."""
    try:
        run(*request)
        status = 0
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        status = traceback.format_exc()
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def run(streams, arguments, folder, variables):
    assert "guji_ner" not in sys.modules
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:0] = filter(None, variables.get("PYTHONPATH", "").split(os.pathsep))
    remote_code = sys.modules.get("transformers.dynamic_module_utils")
    if remote_code and "HF_MODULES_CACHE" in variables:
        remote_code.HF_MODULES_CACHE = variables["HF_MODULES_CACHE"]

    while arguments[0] in ("-u", "-X"):
        del arguments[: 1 if arguments[0] == "-u" else 2]
    if arguments[0] == "-c":
        sys.argv = ["-c", *arguments[2:]]
        exec(arguments[1], {"__name__": "__main__"})
    elif arguments[0] == "-m":
        sys.argv = arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    {"ask": ask, "serve": serve}[sys.argv[1]](*sys.argv[2:])
