"""`unhole methods`."""


def methods() -> None:
    """List the methods that can run now."""
    from unhole.methods.registry import runnable

    for name, traits in runnable().items():
        print(f"{name:<19}{traits.family:<12}{traits.summary} ({traits.paper})")
