"""The Open Inference Protocol (KServe v2), which Triton and MLServer also speak."""

import re
from typing import Any

import numpy as np

from zhadv.core.request_bodies import COUNT, TEXTS

_INFER_ADDRESS = re.compile(r"[^?]*/v2/models/[^/?]+(/versions/[^/?]+)?/infer(\?.*)?")


def is_infer_address(address: str) -> bool:
    return bool(_INFER_ADDRESS.fullmatch(address))


def infer_template(input_name: str) -> dict[str, Any]:
    return {"inputs": [{"name": input_name, "shape": [COUNT], "datatype": "BYTES", "data": TEXTS}]}


def is_tensor(value: Any) -> bool:
    return isinstance(value, dict) and {"shape", "datatype", "data"} <= value.keys()


def shape_outputs(reply: Any) -> list[dict[str, Any]]:
    """Give the flat `data` of each output tensor an item per text, and return those tensors.

    Raises `ValueError` or `TypeError` if the data does not fit its shape or type.
    """
    outputs = reply.get("outputs") if isinstance(reply, dict) else None
    tensors = list(filter(is_tensor, outputs)) if isinstance(outputs, list) else []
    for tensor in tensors:
        # JSON may write the score 1.0 as 1, which would be read as a label.
        kind = float if str(tensor["datatype"]).startswith(("FP", "BF")) else object
        data = np.array(tensor["data"], dtype=kind).reshape(tensor["shape"])
        if data.size:
            tensor["data"] = (data[:, 0] if data.shape[1:] == (1,) else data).tolist()
    return tensors
