"""`unhole methods`."""


def methods() -> None:
    """List the methods that can run now."""
    from unhole.methods.registry import METHODS

    for name, (traits, _) in METHODS.items():
        if traits.needs is None:
            print(f"{name:<19}{traits.family:<9}{traits.summary} ({traits.paper})")
