"""The sizes in which RHACNet comes."""

from typing import Annotated

from pydantic import Field

from twmhar_ros.settings import Settings

Width = Annotated[int, Field(ge=1, le=4096)]
Count = Annotated[int, Field(ge=1, le=64)]


class Architecture(Settings):
    window_frames: int = Field(ge=1, le=256)
    stride_frames: Count  # TAN weighs every frame this far apart within the window
    stem_width: Width
    stages: tuple[tuple[Width, Count], ...] = Field(min_length=1, max_length=5)  # width, blocks
    bottleneck: bool
    feature_width: Width
    attention_width: Width
    queries: Count
    decoder_width: Width
    decoder_layers: Count
    heads: Count
    points: Count
    feedforward_width: Width

    @property
    def taps(self) -> int:
        return -(-self.window_frames // self.stride_frames)


class CloseUpArchitecture(Settings):
    filters: Width = 46
    range_width: Width = 128
    range_blocks: Count = 3
    summary_width: Width = 256
    memory_width: Width = 192


SIZES = {
    # Imaging's filters already span the frames between two of these taps.
    "edge": Architecture(
        window_frames=32, stride_frames=8, stem_width=32, stages=((32, 1), (48, 1), (80, 1)),
        bottleneck=False, feature_width=48, attention_width=64, queries=12, decoder_width=160,
        decoder_layers=2, heads=4, points=3, feedforward_width=480,
    ),
    # SMN has the stages of a ResNet-50.
    "paper": Architecture(
        window_frames=32, stride_frames=1, stem_width=64,
        stages=((256, 3), (512, 4), (1024, 6), (2048, 3)),
        bottleneck=True, feature_width=256, attention_width=2400, queries=12, decoder_width=256,
        decoder_layers=4, heads=8, points=4, feedforward_width=512,
    ),
}  # fmt: skip
