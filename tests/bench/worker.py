"""The process of one side. It answers pickled requests from its standard input."""

import importlib
import os
import pickle
import sys
import traceback
import warnings

from sides import SIDES


def serve(side, requests, replies):
    module, name = SIDES[side].split(":")
    works = {}
    while requests.peek(1):
        request, job, *arguments = pickle.load(requests)
        try:
            model = getattr(importlib.import_module(f"sides.{module}"), name)
            reply = None
            match request:
                case "describe":
                    reply = model.describe()
                case "prepare":
                    works[job] = model.work(job)
                case "run":
                    reply = works[job].run(*arguments)
                case "finish":
                    work = works.pop(job)
                    reply = work.score() if arguments[0] else None
                    del work
        except Exception as error:
            traceback.print_exc()
            reply = RuntimeError(f"{type(error).__name__}: {error}".splitlines()[0])
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # some peers print as they work
    warnings.simplefilter("ignore")
    serve(sys.argv[1], sys.stdin.buffer, channel)
