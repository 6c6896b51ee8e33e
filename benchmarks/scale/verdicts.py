"""How a figure is printed beside its target."""

from collections.abc import Sequence


def show(what: str, figure: str) -> None:
    print(f"{'':<7}{what}: {figure}", flush=True)


def judge(what: str, figure: str, target: str, *, met: bool) -> None:
    print(f"{'met' if met else 'MISSED':<7}{what}: {figure} (target: {target})", flush=True)


def compare(what: str, unit: str, figures: Sequence[float], most: float | None = None) -> None:
    """Print the release's figure and then the checkout's, of which less is better."""
    before, now = figures
    figure = f"{now:.3g} {unit}, {now / before:.2f} of the release's {before:.3g}"
    if most is None:
        show(what, figure)
    else:
        judge(what, figure, f"{most:.3g}", met=now <= most)
