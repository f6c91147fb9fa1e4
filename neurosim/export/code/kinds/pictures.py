"""The lines with which a training script holds pictures, and alters them."""

from collections.abc import Iterator, Sequence

from neurosim.data.pictures.data import PictureData
from neurosim.engine.arithmetic import Array
from neurosim.export.code.kinds.table import TableScript
from neurosim.export.code.literals import array_literal


class PictureScript(TableScript):
    """Holds the pixels in one array, PICTURES, apart from the table of labels."""

    data: PictureData

    def listed_inputs(self) -> dict[int, Sequence[str]]:
        return {}

    def array_lines(self, rows: Array) -> Iterator[str]:
        values = self.encoder.inputs_before_scaling(self.data.rows.values[rows]).reshape(
            -1, *self.data.maps
        )
        fits_in_bytes = ((values >= 0) & (values < 256) & (values % 1 == 0)).all()
        yield f"PICTURES = {array_literal(values.astype('u1') if fits_in_bytes else values)}"

    def training_preparation_lines(self, columns: Sequence[int]) -> Iterator[str]:
        yield from ()

    def training_input_lines(self) -> Iterator[str]:
        scaling = f" / {self.encoder.brightest!r}" if self.data.scale else ""
        yield f"x = np.array(PICTURES, dtype=FLOAT){scaling}"

    def augmenting_lines(self) -> Iterator[str]:
        augmentation = self.data.augmentation
        if augmentation.flip:
            yield "x = torch.where(torch.rand_like(x[:, :1, :1, :1]) < 0.5, x.flip(-1), x)"
        if augmentation.shift or augmentation.rotate:
            yield from self._moving_lines()
        if augmentation.noise:
            size = float(augmentation.noise * self.encoder.brightest / self.encoder.spread[0])
            yield f"x = x + {size:.6g} * torch.randn_like(x)"

    def _moving_lines(self) -> Iterator[str]:
        """Yield the lines that turn and shift each picture of a batch by a random amount."""
        channels, height, width = self.data.maps
        rotate = self.data.augmentation.rotate
        shift = self.data.augmentation.shift
        yield "turn, across, down = 2 * torch.rand(3, len(x), device=device) - 1"
        yield (
            f"turn, across, down = turn * np.radians({rotate!r}), "
            f"across * {shift!r}, down * {shift!r}"
        )
        yield f"first = [turn.cos(), -turn.sin() * {height} / {width}, 2 * across / {width}]"
        yield f"second = [turn.sin() * {width} / {height}, turn.cos(), 2 * down / {height}]"
        yield (
            "grid = F.affine_grid(torch.stack(first + second, 1).view(-1, 2, 3), x.shape, "
            "align_corners=False)"
        )
        if self.data.photos or channels > 1:
            # Stopping at the middle of the outer pixels repeats the edge. So does
            # padding_mode="border", which Apple's GPUs lack before PyTorch 2.13.
            yield f"edge = x.new_tensor([1 - 1 / {width}, 1 - 1 / {height}])"
            yield "grid = torch.minimum(torch.maximum(grid, -edge), edge)"
        yield 'x = F.grid_sample(x, grid, padding_mode="zeros", align_corners=False)'
