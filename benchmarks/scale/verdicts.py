"""How a figure is printed beside its target."""


def show(what: str, figure: str) -> None:
    print(f"{'':<7}{what}: {figure}", flush=True)


def judge(what: str, figure: str, target: str, *, met: bool) -> None:
    print(f"{'met' if met else 'MISSED':<7}{what}: {figure} (target: {target})", flush=True)
