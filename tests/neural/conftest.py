import pytest


@pytest.fixture(scope="session")
def save_model(tmp_path_factory):
    """Save a tiny model with random weights, and return it and its folder."""
    import torch
    import transformers

    def save(kind="wav2vec2", seed=0, **options):
        torch.manual_seed(seed)
        config = transformers.AutoConfig.for_model(
            kind,
            hidden_size=32,
            num_hidden_layers=3,
            num_attention_heads=2,
            intermediate_size=64,
            conv_dim=[16] * 7,
            num_conv_pos_embeddings=4 if kind == "data2vec-audio" else 16,
            num_conv_pos_embedding_groups=2,
            **options,
        )
        model = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
        for parameter in model.parameters():  # biases and gains start at 0 and 1, hiding mistakes
            parameter += 0.05 * torch.randn_like(parameter)
        folder = tmp_path_factory.mktemp("model")
        model.save_pretrained(folder)
        return model, folder

    return save


@pytest.fixture(scope="session")
def save_whisper(tmp_path_factory):
    """Save a Whisper of two small layers with random weights, and return its folder."""
    import torch
    import transformers

    def save(seed=0):
        torch.manual_seed(seed)
        sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
        options = {f"{part}_{k}": v for part in ("encoder", "decoder") for k, v in sizes.items()}
        folder = tmp_path_factory.mktemp("whisper")
        config = transformers.WhisperConfig(d_model=32, **options)
        transformers.WhisperModel(config).save_pretrained(folder)
        return folder

    return save
