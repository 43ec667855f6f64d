"""`python -m benchmarks [GROUP...]` prints every figure in docs/performance.md."""

import argparse
import os
from importlib import import_module

GROUPS = ("throughput", "steps", "slip", "agent", "interfaces", "growth", "link")

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    chosen = parser.parse_args().groups or GROUPS
    if unknown := set(chosen) - set(GROUPS):
        parser.error(f"there is no group called {unknown.pop()}")
    for group in chosen:
        print(f"\n{group:<58}{'measured':<28}target")
        for figure in import_module(f"benchmarks.{group}").figures():
            print("  {:<56}{:<28}{}".format(*figure), flush=True)
