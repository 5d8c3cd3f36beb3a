"""The inpainting networks that can be trained, each with its recipe as "module:name"."""

RECIPES = {
    "unhole-net": "unhole.networks.unhole_net_recipe:UnholeNetRecipe",
    "edge-fsm": "unhole.networks.edge_fsm:EdgeFsmRecipe",
    "global-local": "unhole.networks.global_local:GlobalLocalRecipe",
    "pconv": "unhole.networks.pconv:PConvRecipe",
    "pen-net": "unhole.networks.pen_net:PenNetRecipe",
}
