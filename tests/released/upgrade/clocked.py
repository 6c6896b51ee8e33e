"""Runs any release's `inspector` with a clock that can be set: `clocked.py PACKAGES NOW ARGS`.

Each line of input is a new time, at which the jobs are run once.
"""

import sys
import threading


def follow(clock, main):
    for line in sys.stdin:
        clock.move_to(float(line))
        print(f"swept with status {main(['sweep'])}", flush=True)


if __name__ == "__main__":
    _, packages, now, *arguments = sys.argv
    sys.path.append(packages)  # A release's own environment has no time_machine.
    import time_machine

    from inspector.cli import main

    clock = time_machine.travel(float(now)).start()
    threading.Thread(target=follow, args=(clock, main), daemon=True).start()
    sys.exit(main(arguments))
