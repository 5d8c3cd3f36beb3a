"""`unhole methods`."""


def methods() -> None:
    """List the methods that can run now, and the networks that can be trained."""
    from unhole.methods.registry import METHODS, RECIPES

    for name, (traits, _) in METHODS.items():
        print(f"{name:<12}{traits.family:<9}{traits.summary} ({traits.paper})")
    print(f"\nTrainable: {', '.join(RECIPES)}")
