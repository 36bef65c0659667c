import shutil

import pytest
from huggingface_hub import try_to_load_from_cache

from aspectlite import ModelError
from aspectlite.findings import encoder


def test_a_folder_serves_in_place_of_the_hub_and_is_checked(tmp_path):
    fetched = encoder.open_encoder()
    with pytest.raises(ModelError, match=r"lacks onnx/model_quantized\.onnx"):
        encoder.open_encoder(tmp_path)
    for name in encoder._SHA256:
        shutil.copy(try_to_load_from_cache(encoder.REPOSITORY, name, revision=encoder._REVISION), tmp_path)
    assert (encoder.open_encoder(tmp_path)(["too slow"]) == fetched(["too slow"])).all()
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(ModelError, match="Fetch it again"):
        encoder.encoder_if_any(tmp_path, print)
