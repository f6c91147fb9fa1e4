"""Early stopping: ending training once the validation loss has stopped improving."""

from neurosim.engine.arithmetic import Array


class EarlyStopping:
    """Follows the validation loss, and says to stop `patience` epochs after its lowest value.

    `losses` are those known so far, one for each epoch from epoch 0. A tie is no improvement.
    """

    def __init__(self, patience: int, losses: Array) -> None:
        self._patience = patience
        self._epoch = len(losses) - 1
        self.best_epoch = int(losses.argmin())
        self._best_loss = float(losses[self.best_epoch])

    def add_epoch(self, loss: float) -> None:
        """Take the validation loss at the end of the next epoch."""
        self._epoch += 1
        if loss < self._best_loss:
            self.best_epoch = self._epoch
            self._best_loss = loss

    @property
    def should_stop(self) -> bool:
        return self._epoch - self.best_epoch >= self._patience
