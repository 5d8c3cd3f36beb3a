"""`unhole methods`."""


def methods() -> None:
    """List the methods that can run now."""
    from unhole.methods.registry import METHODS

    for name, (traits, _) in METHODS.items():
        print(f"{name:<12}{traits.family:<9}{traits.summary} ({traits.paper})")
