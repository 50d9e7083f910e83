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
    tokenizer_file, weights = (
        _find_files(Path(name).expanduser()) if _is_folder(name) else _fetch_files(name, may_download)
    )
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

    def embed_one(text: str) -> Vectors:
        ids = np.array([tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS)).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        found: Vectors = session.run(outputs, {key: value for key, value in feed.items() if key in inputs})[0][0]
        # BGE models are pooled by their first token, and others by the mean.
        return found if found.ndim == 1 else found[0] if "bge-" in name.lower() else found.mean(axis=0)

    def encode(texts: Sequence[str]) -> Vectors:
        # One text at a time: a quantised model scales a batch as a whole, so a vector would depend on its neighbours.
        try:
            return np.array([embed_one(text) for text in texts], np.float32)
        except Exception as error:
            raise LoreError(f"{name} cannot embed text ({error}); choose a sentence-embedding model") from error

    stat = weights.stat()
    return EmbeddingModel(name, f"{stat.st_size}:{stat.st_mtime_ns}", encode)


def _is_folder(name: str) -> bool:
    """Whether `name` is a folder's path. Refuses a relative one, which would let a repository choose the model."""
    if name.startswith("."):
        raise LoreError(f"the embedding model {name} is a relative path; give the folder's full path")
    return name.startswith("~") or os.path.isabs(name)


def _find_files(folder: Path) -> tuple[Path, Path]:
    weights = next(filter(os.path.isfile, (folder / file for file in _WEIGHTS)), None)
    if weights is None or not os.path.isfile(folder / _TOKENIZER):
        raise LoreError(f"there is no model in {folder}; it must hold {_TOKENIZER} and one of {', '.join(_WEIGHTS)}")
    return folder / _TOKENIZER, weights


def _fetch_files(name: str, may_download: bool) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    def fetch_first(files: Sequence[str], is_local: bool) -> Path:
        errors = []
        for file in files:
            try:
                return Path(hf_hub_download(name, file, local_files_only=is_local))
            except Exception as error:  # its HTTP library's errors come through unwrapped
                errors.append(str(error.__cause__ or error).strip().partition("\n")[0])
        raise LoreError(
            f"cannot download {files[0]} of {name} ({errors[0]}); check the name and the network,"
            " or give the full path of a folder that holds the model"
        )

    try:
        return fetch_first([_TOKENIZER], is_local=True), fetch_first(_WEIGHTS, is_local=True)
    except LoreError:
        if not may_download:
            raise LoreError(f"{name} has not been downloaded; run `lore-ls index`") from None
    return fetch_first([_TOKENIZER], is_local=False), fetch_first(_WEIGHTS, is_local=False)
