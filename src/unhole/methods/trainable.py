"""The inpainting networks that can be trained, each with its recipe as "module:name"."""

RECIPES = {
    "unhole-net": "unhole.networks.unhole_net_recipe:UnholeNetRecipe",
    "edge-fsm": "unhole.networks.edge_fsm:EdgeFsmRecipe",
    "global-local": "unhole.networks.global_local:GlobalLocalRecipe",
    "pconv": "unhole.networks.pconv:PConvRecipe",
    "pen-net": "unhole.networks.pen_net:PenNetRecipe",
    "context-encoder": "unhole.networks.context_encoder:ContextEncoderRecipe",
    "gmcnn": "unhole.networks.gmcnn:GmcnnRecipe",
    "dmfn": "unhole.networks.dmfn:DmfnRecipe",
    "old-photo": "unhole.networks.old_photo:OldPhotoRecipe",
    "rfr-net": "unhole.networks.rfr_net:RfrNetRecipe",
    "gap-net": "unhole.networks.gap_net:GapNetRecipe",
    "contextual-attention": "unhole.networks.contextual_attention:ContextualAttentionRecipe",
    "gated-conv": "unhole.networks.gated_conv:GatedConvRecipe",
    "pepsi": "unhole.networks.pepsi:PepsiRecipe",
    "cra": "unhole.networks.cra:CraRecipe",
    "coherent-attention": "unhole.networks.coherent_attention:CoherentAttentionRecipe",
    "mprnet": "unhole.networks.mprnet:MprnetRecipe",
    "foreground-aware": "unhole.networks.foreground_aware:ForegroundAwareRecipe",
    "edge-connect": "unhole.networks.edge_connect:EdgeConnectRecipe",
}
