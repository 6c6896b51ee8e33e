"""The rain rule written out step by step, slowly, to hold the one-pass version to."""

from datetime import timedelta
from decimal import Decimal

HOUR, HALF = timedelta(hours=1), Decimal("0.5")


def total(readings):
    """The most that any readings which do not overlap hold, by trying each both in and out."""
    wet = sorted((r for r in readings if r.inches), key=lambda r: r.start)
    if not wet:
        return 0
    first, *rest = wet
    clear = [r for r in rest if r.start >= first.end]
    with_it = first.inches + total(clear)
    return with_it if len(clear) == len(rest) else max(with_it, total(rest))


def is_short(reading):
    return reading.end - reading.start <= 6 * HOUR


def openings(readings, floor, earlier):
    """Each (opening reading, stop) that could come next."""
    counting = [
        r
        for r in readings
        if is_short(r) and r.end > floor and not (earlier and r.start < earlier[-1]["opened"])
    ]
    for r in counting:
        same = [o for o in counting if o.source == r.source]
        if r.inches and total(o for o in same if r.end - 24 * HOUR < o.end <= r.end) >= HALF:
            run, stop = [o for o in readings if o.source == r.source and is_short(o)], r.end
            while on := [o.end for o in run if o.inches and o.start - 6 * HOUR < stop < o.end]:
                stop = max(on)
            yield r, stop
    for r in readings:
        big = not is_short(r) and r.end > floor and (r.inches or 0) >= HALF
        if big and not (read_again(r, earlier) or any(same_rain(r, d, readings) for d in earlier)):
            yield r, r.end


def read_again(r, earlier):
    held = [o for duty in earlier for o in duty["readings"] if o.source == r.source]
    again = [o for o in held if r.start < o.start + (o.end - o.start) / 2 < r.end]
    return bool(again) and r.inches - total(again) < HALF


def same_rain(r, duty, readings):
    if duty["source"] == r.source or not (r.start < duty["stop"] and r.end >= duty["opened"]):
        return False
    seen = [o for o in readings if o.source == duty["source"] and r.start < o.end <= r.end]
    return not (any(o.inches is None for o in seen) and r.inches - total(seen) >= HALF)


def rain_duties(readings, inspections, excuses, watch, now):
    readings = [r for r in readings if watch < r.end <= now]
    found, floor = [], watch
    while candidates := list(openings(readings, floor, found)):
        r, stop = min(candidates, key=lambda c: (c[0].end, now - c[1], c[0].start))
        used = {duty["closed"] for duty in found}
        visits = [
            t
            for t in inspections
            if watch <= t <= now
            and (t >= r.end or (t > r.start and r.end - t < HOUR and t not in used))
        ]
        excused = [end for start, end in excuses if start <= r.end <= end <= now]
        closed, due = min(visits + excused, default=None), r.end + 24 * HOUR
        if closed is None:
            status = "open" if now <= due else "overdue"
        elif closed > due:
            status = "excused" if excused else "late"
        else:
            status = "met" if closed in visits else "excused"
        next_floor = max(r.end, min(stop, closed or stop))
        own = [o for o in readings if o.source == r.source and o.inches and is_short(o)]
        counted = [o for o in own if not (found and o.start < found[-1]["opened"])]
        held = [o for o in counted if max(floor, r.end - 24 * HOUR) < o.end <= r.end]
        held += [o for o in own if r.end < o.end <= next_floor]
        duty = {"source": r.source, "opened": r.end, "stop": stop, "closed": closed}
        found.append(duty | {"status": status, "readings": held if is_short(r) else [r]})
        floor = next_floor
    return [(d["opened"], d["stop"] + 24 * HOUR, d["closed"], d["status"]) for d in found]
