"""Follow a marked object through frames, by Segment Anything 2's video model (Ravi et al. 2024)."""

import cv2
import numpy as np
import torch
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

from unhole.detect.models import SELECTOR
from unhole.detect.objects import SIDE, enlarged
from unhole.detect.published import as_batch, loading, quickly
from unhole.geometry import grow_round
from unhole.images import Picture
from unhole.images.tones import as_rgb
from unhole.pixels import resize

RIM = 0.006  # of the frame's longer side, added all round: a moving thing is blurred past its outline


class Tracker:
    def __init__(self, mask: np.ndarray) -> None:
        """The mask is of the first frame. The model is downloaded once."""
        with loading(SELECTOR, "tracks objects") as cached:
            self.model = Sam2VideoModel.from_pretrained(SELECTOR, use_safetensors=True, local_files_only=cached).eval()
        self.session, self.count = Sam2VideoInferenceSession(dtype=torch.float32), 0
        square = resize(mask.astype(np.float32), (SIDE, SIDE), cv2.INTER_LINEAR) >= 0.5
        self.session.add_mask_inputs(self.session.obj_id_to_idx(1), 0, torch.from_numpy(square)[None, None])
        self.session.obj_with_new_inputs = [1]

    @torch.inference_mode()
    def follow(self, picture: Picture) -> np.ndarray:
        """The object in the next frame; nothing while it is out of sight."""
        with quickly():
            found = self.model(self.session, frame_idx=self.count, frame=as_batch(as_rgb(picture), (SIDE, SIDE)))
        self._forget()
        self.count += 1
        height, width = picture.pixels.shape[:2]
        logits, hole = found.pred_masks[0, 0].float().numpy(), np.zeros((height, width), bool)
        if (logits > 0).any():
            box, inside = enlarged(logits, (height, width))
            hole[box.slices] = inside
        return grow_round(hole, round(RIM * max(hole.shape)))

    def _forget(self) -> None:
        """The session would keep every frame and result. The model attends only to the first and the latest."""
        self.session.processed_frames = {}
        old = self.count - max(self.model.config.max_object_pointers_in_encoder, self.model.num_maskmem)
        self.session.output_dict_per_obj[0]["non_cond_frame_outputs"].pop(old, None)
        self.session.frames_tracked_per_obj[0].pop(old, None)
