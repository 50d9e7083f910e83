"""An ONNX model from a folder or the Hugging Face hub, run in this process."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lore_ls.errors import LoreError
from lore_ls.search.embedding.model import EmbeddingModel, Vectors

# Both report their use over the network unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from tokenizers import Tokenizer, Truncation

_TOKENIZER = "tokenizer.json"
# The smallest and fastest first.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
_ERRORS_ONLY = 3


def load(name: str, may_download: bool) -> EmbeddingModel:
    tokenizer_file, weights = _in_folder(Path(name).expanduser()) if _is_folder(name) else _from_hub(name, may_download)
    options = onnxruntime.SessionOptions()
    # The editor and the agent need the other cores.
    options.intra_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    try:
        tokenizer = Tokenizer.from_file(tokenizer_file).compile()
        session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # neither library's errors share a narrower class
        raise LoreError(f"cannot load {name} ({error}); delete {tokenizer_file.parent} and get it again") from error
    inputs = {one.name for one in session.get_inputs()}
    outputs = [one.name for one in session.get_outputs() if one.name == "sentence_embedding"] or None

    def one_vector(text: str) -> Vectors:
        ids = np.array([tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS)).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        found: Vectors = session.run(outputs, {key: value for key, value in feed.items() if key in inputs})[0][0]
        # BGE's models put a text's meaning in its first token.
        return found if found.ndim == 1 else found[0] if "bge-" in name.lower() else found.mean(axis=0)

    def encode(texts: Sequence[str]) -> Vectors:
        # One text at a time: a quantised model scales a batch as a whole, so a vector would depend on its neighbours.
        try:
            return np.array([one_vector(text) for text in texts], np.float32)
        except Exception as error:
            raise LoreError(f"{name} cannot embed text ({error}); choose a sentence-embedding model") from error

    status = weights.stat()
    return EmbeddingModel(name, f"{status.st_size}:{status.st_mtime_ns}", encode)


def _is_folder(name: str) -> bool:
    """A relative path would let the repository that a command runs in choose the model."""
    if name.startswith("."):
        raise LoreError(f"the embedding model {name} is a relative path; give the folder's full path")
    return name.startswith("~") or os.path.isabs(name)


def _in_folder(folder: Path) -> tuple[Path, Path]:
    weights = next(filter(os.path.isfile, (folder / file for file in _WEIGHTS)), None)
    if weights is None or not os.path.isfile(folder / _TOKENIZER):
        raise LoreError(f"there is no model in {folder}; it must hold {_TOKENIZER} and one of {', '.join(_WEIGHTS)}")
    return folder / _TOKENIZER, weights


def _from_hub(name: str, may_download: bool) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    def first(files: Sequence[str], is_local: bool) -> Path:
        errors = []
        for file in files:
            try:
                return Path(hf_hub_download(name, file, local_files_only=is_local))
            except Exception as error:  # those of its HTTP library come through as they are
                errors.append(str(error.__cause__ or error).strip().partition("\n")[0])
        raise LoreError(
            f"cannot download {files[0]} of {name} ({errors[0]}); check the name and the network,"
            " or give the full path of a folder that holds the model"
        )

    try:
        return first([_TOKENIZER], is_local=True), first(_WEIGHTS, is_local=True)
    except LoreError:
        if not may_download:
            raise LoreError(f"{name} has not been downloaded; run `lore-ls index`") from None
    return first([_TOKENIZER], is_local=False), first(_WEIGHTS, is_local=False)
